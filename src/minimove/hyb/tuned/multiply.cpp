#include "minimove/hyb/tuned/cpu_sums.hpp"
#include "minimove/hyb/tuned/gpu_sums.hpp"

namespace minimove::detail {
namespace {

/// How a row's sum enters y.
template <class T>
struct Update {
  T alpha, beta;
  bool transposed;

  KOKKOS_FORCEINLINE_FUNCTION Update(const Product<T>& product, bool is_transposed)
      : alpha(product.alpha.get()), beta(product.beta.get()), transposed(is_transposed) {}

  KOKKOS_FORCEINLINE_FUNCTION bool leaves_y_alone() const { return alpha == T(0) && beta == T(1); }

  /// As in rocSPARSE, alpha = 0 hides a NaN in A or x from a transposed product, but not from a plain one.
  KOKKOS_FORCEINLINE_FUNCTION bool ignores_matrix() const {
    return alpha == T(0) && (transposed || beta == T(1));
  }

  KOKKOS_FORCEINLINE_FUNCTION T scaled(const T& y) const { return beta == T(0) ? T(0) : beta * y; }

  KOKKOS_FORCEINLINE_FUNCTION void apply(T& y, T sum) const {
    if (leaves_y_alone()) return;
    y = ignores_matrix() ? scaled(y) : alpha * sum + scaled(y);
  }
};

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

/// `Slots` is what a GPU lane has in flight.
template <Processor For, int Lanes, int Slots, class T, class X>
struct MultiplySlices {
  Span<const Slice> slices;
  Span<const T> values;
  Span<const int32_t> indices;
  Span<const uint16_t> order;
  Span<T> partial_sums;
  X x;
  PanelOutput<T> output;
  int64_t rows;

  /// CPU: the common slice, in loops with no branch.
  bool store_plain_rows(const Slice& slice, const T* sums) const {
    const Update<T> update = output.update();
    if (slice.shape != Shape::rows || rows - slice.row < Lanes || !output.first || update.alpha == T(0) ||
        output.product.y.stride(0) != 1)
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
    if constexpr (For == Processor::cpu) {
      cpu_lane_sums(slice, own_values, own_indices, x, sums.held);
      if (store_plain_rows(slice, sums.held)) return;
    } else {
      constexpr int in_flight = sizeof(T) == 16 ? Slots / tuning::wide_value_slot_divisor : Slots;
      warp.each([&](int lane) {
        sums[lane] = gpu_lane_sum<Lanes, in_flight>(slice, own_values, own_indices, x, lane);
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

template <class T>
struct PanelProduct {
  const Panel<T>& panel;
  Span<T> partial_sums;
  PanelOutput<T> output;
  int64_t rows;
};

template <Processor For, int Lanes, int Threads, int Slots, int Resident, class T, class X>
void multiply_slices(const Queue& queue, const PanelProduct<T>& p, const X& x) {
  const PanelLayout& layout = p.panel.layout;
  for_each_slice<Lanes, Threads, Resident>(
      queue, "minimove::hybmv::slices", layout,
      MultiplySlices<For, Lanes, Slots, T, X>{layout.slices, p.panel.values, layout.indices, layout.order,
                                              p.partial_sums, x, p.output, p.rows});
}

template <Processor For, int Lanes, class T>
void multiply_panel(const Queue& queue, const PanelProduct<T>& p) {
  const PanelLayout& layout = p.panel.layout;
  const StridedSpan<const T>& given = p.output.product.x;
  const Factors<T, false> x{given.data(), 1};
  const Factors<T, true> strided_x{given.data(), static_cast<int64_t>(given.stride(0))};
  if constexpr (For == Processor::cpu) {
    if (strided_x.stride == 1) {
      multiply_slices<For, Lanes, Lanes, 1, 1>(queue, p, x);
    } else {
      multiply_slices<For, Lanes, Lanes, 1, 1>(queue, p, strided_x);
    }
  } else {
    constexpr LaunchShape stream = gpu_tuning(Lanes).spmv_stream;
    constexpr LaunchShape gather = gpu_tuning(Lanes).spmv_gather;
    // Explicit columns take at least half a word an entry, and implied ones a small part of that.
    if (strided_x.stride != 1) {
      multiply_slices<For, Lanes, gather.threads, gather.items, gather.resident>(queue, p, strided_x);
    } else if (static_cast<int64_t>(layout.indices.extent(0)) >
               layout.value_count / tuning::entries_to_gather_index) {
      multiply_slices<For, Lanes, gather.threads, gather.items, gather.resident>(queue, p, x);
    } else {
      multiply_slices<For, Lanes, stream.threads, stream.items, stream.resident>(queue, p, x);
    }
  }
  for_each_warp<Lanes>(queue, "minimove::hybmv::join_split_rows", layout.split_count,
                       JoinSplitRows<Lanes, T>{layout.split_rows, p.partial_sums, p.output});
}

}  // namespace

template <class T>
void multiply_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& partial_sums,
                    const Product<T>& product) {
  T* sums = partial_sums ? static_cast<T*>(partial_sums.take(queue)) : nullptr;
  for (const Panel<T>& panel : plan.panels) {
    const PanelLayout& layout = panel.layout;
    const PanelProduct<T> p{panel,
                            Span<T>(sums, layout.split_count > 0 ? layout.slices.extent(0) : 0),
                            {product, plan.op != Operation::none, &panel == plan.panels.data()},
                            plan.rows};
    with_slices(plan.method, [&](auto lanes, auto processor) {
      multiply_panel<decltype(processor)::value, decltype(lanes)::value>(queue, p);
    });
  }
}

#define MINIMOVE_INSTANTIATE(T) \
  template void multiply_tuned(const Queue&, const PlanData<T>&, const Scratch&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
