#include "minimove/core/tuned/tuning.hpp"
#include "minimove/hyb/product.hpp"
#include "minimove/hyb/tuned/cpu_sums.hpp"
#include "minimove/hyb/tuned/gpu_sums.hpp"

namespace minimove::detail {
namespace {

/// Where a panel's row sums go. The first panel applies beta, and the others add to its result.
template <class T>
struct PanelOutput {
  Product<T> product;
  bool transposed, first;

  KOKKOS_FORCEINLINE_FUNCTION Update<T> update() const { return Update<T>(product, transposed); }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Update<T>& rule, int64_t row, T sum) const {
    if (first) {
      rule.apply(product.y(row), sum);
    } else if (!rule.ignores_matrix()) {
      product.y(row) += rule.alpha * sum;
    }
  }
};

template <int Lanes, int Slots, class T>
struct MultiplySlices {
  Span<const Slice> slices;
  Span<const T> values;
  Span<const int32_t> indices;
  Span<const uint16_t> order;
  Span<T> partial_sums;
  PanelOutput<T> output;
  int64_t rows;

  /// CPU: the common slice, in loops with no branch.
  bool store_plain_rows(const Slice& slice, const T* sums) const {
    const Update<T> update = output.update();
    if (slice.shape != Shape::rows || rows - slice.row < Lanes || !output.first || update.alpha == T(0))
      return false;
    T* y = &output.product.y(slice.row);
    if (update.beta == T(0)) {
      for (int lane = 0; lane < Lanes; ++lane) y[lane] = update.alpha * sums[lane];
    } else {
      for (int lane = 0; lane < Lanes; ++lane) y[lane] = update.alpha * sums[lane] + update.beta * y[lane];
    }
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const Slice slice = slices(index);
    const T* own_values = values.data() + slice.value_begin;
    const int32_t* own_indices = indices.data() + slice.index_begin;
    typename Warp<Lanes>::template Private<T> sums;
    if constexpr (Lanes == cpu_lanes) {
      cpu_lane_sums(slice, own_values, own_indices, output.product.x.data(), sums.held);
      if (store_plain_rows(slice, sums.held)) return;
    } else {
      constexpr int in_flight = sizeof(T) == 16 ? Slots / 2 : Slots;
      warp.each([&](int lane) {
        sums[lane] = gpu_lane_sum<Lanes, in_flight>(slice, own_values, own_indices, output.product.x, lane);
      });
    }

    const Update<T> update = output.update();
    if (!slice.shares_row()) {
      warp.each([&](int lane) {
        if (lane < rows - slice.row) output.store(update, row_of_lane(slice, order, lane), sums[lane]);
      });
      return;
    }
    const T sum = warp.sum(sums);
    warp.once([&] {
      if (slice.shape == Shape::row_part) {
        partial_sums(index) = sum;
      } else {
        output.store(update, slice.row, sum);
      }
    });
  }
};

template <int Lanes, class T>
struct JoinSplitRows {
  Span<const SplitRow> split_rows;
  Span<const T> partial_sums;
  PanelOutput<T> output;

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const SplitRow split = split_rows(index);
    const T sum = warp.sum(warp.template collect<T>([&](int lane) {
      T own = 0;
      for (int part = lane; part < split.parts; part += Lanes) own += partial_sums(split.first_slice + part);
      return own;
    }));
    warp.once([&] { output.store(output.update(), split.row, sum); });
  }
};

template <int Lanes, bool Gathers, class T>
void multiply_slices(const Queue& queue, const Panel<T>& panel, int64_t rows, const PanelOutput<T>& output) {
  constexpr LaunchShape shape = Gathers ? gpu_tuning(Lanes).spmv_gather : gpu_tuning(Lanes).spmv_stream;
  const PanelLayout& layout = panel.layout;
  for_each_slice<Lanes, shape.threads, shape.resident>(
      queue, "minimove::hybmv::slices", layout,
      MultiplySlices<Lanes, shape.items, T>{layout.slices, panel.values, layout.indices, layout.order,
                                            panel.partial_sums, output, rows});
}

template <int Lanes, class T>
void multiply_panel(const Queue& queue, const Panel<T>& panel, int64_t rows, const PanelOutput<T>& output) {
  const PanelLayout& layout = panel.layout;
  // Explicit columns take at least half a word an entry, and implied ones a small part of that.
  if (Lanes != cpu_lanes && static_cast<int64_t>(layout.indices.extent(0)) > layout.value_count / 4) {
    multiply_slices<Lanes, Lanes != cpu_lanes>(queue, panel, rows, output);
  } else {
    multiply_slices<Lanes, false>(queue, panel, rows, output);
  }
  for_each_warp<Lanes>(queue, "minimove::hybmv::join_split_rows", layout.split_count,
                       JoinSplitRows<Lanes, T>{layout.split_rows, panel.partial_sums, output});
}

}  // namespace

template <class T>
void multiply(const Queue& queue, const PlanData<T>& plan, const Product<T>& product) {
  const Region region("minimove::hybmv");
  if (!begin_product(queue, plan.rows, plan.cols, plan.panels.empty(), product)) return;
  with_plan_lanes(plan.variant, [&](auto lanes) {
    for (const Panel<T>& panel : plan.panels) {
      multiply_panel<decltype(lanes)::value>(
          queue, panel, plan.rows, PanelOutput<T>{product, plan.transposed, &panel == plan.panels.data()});
    }
  });
}

#define MINIMOVE_INSTANTIATE_TUNED(T) \
  template void multiply<T>(const Queue&, const PlanData<T>&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE_TUNED)

}  // namespace minimove::detail
