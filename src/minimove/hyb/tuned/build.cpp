// Analysis: lays a plan out panel by panel, and fills it.
#include "minimove/hyb/tuned/layout.hpp"

namespace minimove::detail {
namespace {

template <int Lanes, class T>
struct FillSlices {
  PanelDraft draft;
  Span<const T> ell_val, coo_val;
  Span<T> values;
  Span<int32_t> indices;
  Span<uint32_t> origins;
  bool conjugate;

  /// Stores the entry that lies at `place` of A.
  KOKKOS_INLINE_FUNCTION void store(int64_t at, int64_t place) const {
    values(at) = conjugate_if(conjugate, place >= 0 ? ell_val(place) : coo_val(~place));
    if (origins.extent(0) > 0)
      origins(at) = static_cast<uint32_t>(place >= 0 ? place : ell_val.extent(0) + ~place);
  }

  KOKKOS_INLINE_FUNCTION void fill_implied(const Warp<Lanes>& warp, SliceReader<Lanes>& reader,
                                           int slot) const {
    const Slice& slice = reader.slice();
    int32_t first_column = 0;
    const uint64_t present = reader.take_diagonal(slot, first_column);
    warp.each([&](int lane) {
      const int i = slot * Lanes + lane;
      if ((present >> lane & 1) != 0) {
        store(slice.value_begin + i, reader.place(lane, reader.taken(lane) - 1));
      } else if (i < slice.count) {
        values(slice.value_begin + i) = T(0);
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
      if (real) {
        store(slice.value_begin + i, reader.place(lane, slot));
      } else {
        values(slice.value_begin + i) = T(0);
      }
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
Panel<T> fill_panel(const Exec& exec, const HybMatrix<T>& a, const PlanData<T>& plan,
                    const LaidOutPanel& laid_out, Values values) {
  const PanelLayout& layout = laid_out.layout;
  Panel<T> panel{layout, allocate<T>("minimove::plan::values", layout.value_count, exec), {}};
  if (values == Values::changing) {
    panel.origins = allocate<uint32_t>("minimove::plan::origins", layout.value_count, exec);
    Kokkos::deep_copy(exec, panel.origins, no_origin);
  }
  const Span<const T> ell_val(a.ell_val.data(), a.ell_nnz());
  with_slices(plan.method, [&](auto lanes, auto) {
    constexpr int width = decltype(lanes)::value;
    for_each_slice<width>(
        exec, "minimove::plan::fill", layout,
        FillSlices<width, T>{laid_out.draft, ell_val, a.coo_val, panel.values, layout.indices, panel.origins,
                             plan.op == Operation::conjugate_transpose});
  });
  fence(exec, "minimove::plan::fill");
  return panel;
}

template <class... Views>
int64_t bytes_of(const Views&... views) {
  return ((views.extent(0) * sizeof(typename Views::value_type)) + ...);
}

template <class T>
std::shared_ptr<T> make_partial_sums(const Exec& exec, int64_t count) {
  const auto sums = std::make_shared<Vector<T>>(allocate<T>("minimove::plan::partial_sums", count, exec));
  return {sums, sums->data()};
}

}  // namespace

template <class T>
TunedPlan<T> analyse_tuned(const Exec& exec, Operation op, const HybMatrix<T>& a, const Method& method,
                           PlanFacts& facts) {
  const int64_t places = a.ell_nnz() + a.coo_nnz;
  if (facts.values == Values::changing && places > no_origin) {
    throw InvalidSize("HybPlan", "the matrix stores ", places, " values, but at most ", no_origin,
                      " can change");
  }
  PlanData<T> plan{facts.rows, op, method, {}};
  const IndexedRows rows(exec, pattern_of(a), facts.transposed);
  facts.panels = count_panels(exec, rows.source(), a.nnz, sizeof(T), method);
  const auto ranges = allocate<RowRange>("minimove::plan::ranges", plan.rows, exec);
  int64_t partial_sums = 0;  // One for each slice of a panel that splits a row.
  for (int index = 0; index < facts.panels; ++index) {
    advance_ranges(exec, rows.source(), index, facts.panels, ranges);
    const LaidOutPanel laid_out = lay_out_panel(exec, rows.source(), ranges, places, sizeof(T), method);
    const Panel<T>& panel = plan.panels.emplace_back(fill_panel(exec, a, plan, laid_out, facts.values));
    const PanelLayout& layout = panel.layout;
    facts.bytes +=
        bytes_of(layout.slices, layout.order, layout.indices, layout.split_rows, layout.shares, panel.values);
    facts.update_bytes += bytes_of(panel.origins);
    if (layout.split_count > 0) partial_sums = larger<int64_t>(partial_sums, layout.slices.extent(0));
  }
  facts.bytes += partial_sums * sizeof(T);
  const auto make = [partial_sums](const Exec& on) { return make_partial_sums<T>(on, partial_sums); };
  return {std::make_shared<const PlanData<T>>(std::move(plan)),
          partial_sums > 0 ? Scratch(exec, make) : Scratch()};
}

#define MINIMOVE_INSTANTIATE(T) \
  template TunedPlan<T> analyse_tuned(const Exec&, Operation, const HybMatrix<T>&, const Method&, PlanFacts&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
