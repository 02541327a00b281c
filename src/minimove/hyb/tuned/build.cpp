#include "minimove/hyb/product.hpp"
#include "minimove/hyb/tuned/layout.hpp"

namespace minimove {
namespace detail {
namespace {

template <int Lanes, class T>
struct FillSlices {
  PanelDraft draft;
  Span<const T> ell_val, coo_val;
  Span<T> values;
  Span<int32_t> indices;
  bool conjugate;

  KOKKOS_INLINE_FUNCTION T value_at(int64_t place) const {
    return conjugate_if(conjugate, place >= 0 ? ell_val(place) : coo_val(~place));
  }

  KOKKOS_INLINE_FUNCTION void fill_implied(const Warp<Lanes>& warp, SliceReader<Lanes>& reader,
                                           int slot) const {
    const Slice& slice = reader.slice();
    int32_t first_column = 0;
    const uint64_t present = reader.take_diagonal(slot, first_column);
    warp.each([&](int lane) {
      const int i = slot * Lanes + lane;
      if (i < slice.count) {
        values(slice.value_begin + i) =
            (present >> lane & 1) != 0 ? value_at(reader.place(lane, reader.taken(lane) - 1)) : T(0);
      }
      if (lane % 32 != 0) return;
      auto* diagonals = reinterpret_cast<Diagonal*>(&indices(slice.index_begin));
      diagonals[slot * diagonals_per_slot<Lanes> + lane / 32] = {first_column,
                                                                 static_cast<uint32_t>(present >> lane)};
    });
  }

  KOKKOS_INLINE_FUNCTION void fill_explicit(const Warp<Lanes>& warp, const SliceReader<Lanes>& reader,
                                            int slot) const {
    const Slice& slice = reader.slice();
    warp.each([&](int lane) {
      const int i = slot * Lanes + lane;
      if (i >= slice.count) return;
      const bool real = slot < reader.length(lane);
      const int32_t column = real ? reader.column(lane, slot) : wide_padding;
      values(slice.value_begin + i) = real ? value_at(reader.place(lane, slot)) : T(0);
      if (slice.indexing == Indexing::wide) {
        indices(slice.index_begin + i) = column;
      } else {
        reinterpret_cast<uint16_t*>(&indices(slice.index_begin))[i] =
            real ? static_cast<uint16_t>(column - slice.column_base) : narrow_padding;
      }
    });
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    SliceReader<Lanes> reader(warp, draft, index);
    for (int slot = 0; slot < reader.slots(); ++slot) {
      if (reader.slice().indexing == Indexing::implied) {
        fill_implied(warp, reader, slot);
      } else {
        fill_explicit(warp, reader, slot);
      }
    }
  }
};

template <class T>
Panel<T> fill_panel(const Exec& exec, const HybMatrix<T>& a, bool conjugate, const LaidOutPanel& laid_out,
                    Variant variant) {
  const PanelLayout& layout = laid_out.layout;
  Panel<T> panel{layout, allocate<T>("minimove::plan::values", layout.value_count, exec),
                 allocate<T>("minimove::plan::partial_sums",
                             layout.split_count > 0 ? layout.slices.extent(0) : 0, exec)};
  with_plan_lanes(variant, [&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    for_each_slice<width>(
        exec, "minimove::plan::fill", layout,
        FillSlices<width, T>{laid_out.draft, a.ell_val, a.coo_val, panel.values, layout.indices, conjugate});
  });
  fence(exec, "minimove::plan::fill");
  return panel;
}

template <class View>
int64_t bytes_of(const View& view) {
  return view.extent(0) * sizeof(typename View::value_type);
}

}  // namespace
}  // namespace detail

template <class T>
HybPlan<T>::HybPlan(const Exec& exec, Operation op, const HybMatrix<T>& a, Variant variant) {
  const char* routine = "HybPlan";
  detail::check_operation(routine, op);
  detail::check_hyb(routine, a);
  detail::require_variant(routine, variant);
  if (variant == Variant::baseline)
    throw InvalidValue(routine, "the baseline has no plan; pass hybmv the matrix");

  const detail::Region region("minimove::plan");
  const bool transposed = op != Operation::none;
  detail::PlanData<T> plan{
      transposed ? a.cols : a.rows, transposed ? a.rows : a.cols, transposed, variant, {}};
  if (a.rows > 0 && a.cols > 0 && a.nnz > 0) {
    const detail::IndexedRows rows(exec, detail::pattern_of(a), transposed);
    const int count = detail::count_panels(exec, rows.source(), a.nnz, sizeof(T), variant);
    const auto ranges = detail::allocate<detail::RowRange>("minimove::plan::ranges", plan.rows, exec);
    for (int panel = 0; panel < count; ++panel) {
      detail::advance_ranges(exec, rows.source(), panel, count, ranges);
      const auto laid_out =
          detail::lay_out_panel(exec, rows.source(), ranges, a.ell_nnz() + a.coo_nnz, sizeof(T), variant);
      plan.panels.push_back(
          detail::fill_panel(exec, a, op == Operation::conjugate_transpose, laid_out, variant));
    }
  }
  data_ = std::make_shared<const detail::PlanData<T>>(std::move(plan));
}

template <class T>
int64_t HybPlan<T>::bytes() const {
  using detail::bytes_of;
  int64_t total = 0;
  for (const auto& [layout, values, partial_sums] : data_->panels) {
    total += bytes_of(layout.slices) + bytes_of(layout.order) + bytes_of(layout.indices) +
             bytes_of(layout.split_rows) + bytes_of(layout.shares) + bytes_of(values) +
             bytes_of(partial_sums);
  }
  return total;
}

template <class T>
int HybPlan<T>::panels() const {
  return detail::larger(1, static_cast<int>(data_->panels.size()));
}

#define MINIMOVE_INSTANTIATE_PLAN(T) template class HybPlan<T>;
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_PLAN)

}  // namespace minimove
