// New values for a plan: each of its values is fetched again from where the old one came.
#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {
namespace {

template <class T>
struct NewValues {
  Span<const uint32_t> origins;
  Span<const T> ell_val, coo_val;
  Span<T> values;
  bool conjugate;

  /// Padding stays 0. Writing it too keeps the stores whole.
  KOKKOS_FORCEINLINE_FUNCTION T from(uint32_t origin) const {
    if (origin == no_origin) return T(0);
    const auto ell = static_cast<uint32_t>(ell_val.extent(0));
    return conjugate_if(conjugate, origin < ell ? ell_val(origin) : coo_val(origin - ell));
  }
};

/// A block takes many values at once, so that the rest of each cache line that it gathers from is
/// used.
template <int Lanes, int Threads, int Items, class T>
struct UpdateTiles {
  NewValues<T> update;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group<Threads, Lanes>& block, int64_t index) const {
    const auto count = static_cast<int64_t>(update.values.extent(0));
    block.each([&](int thread) {
      const int64_t first = index * Threads * Items + thread;
      uint32_t origins[Items];
      T values[Items];
      MINIMOVE_UNROLL
      for (int k = 0; k < Items; ++k) {
        origins[k] =
            first + k * Threads < count ? load_streaming(&update.origins(first + k * Threads)) : no_origin;
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < Items; ++k) values[k] = update.from(origins[k]);
      MINIMOVE_UNROLL
      for (int k = 0; k < Items; ++k) {
        if (first + k * Threads < count) update.values(first + k * Threads) = values[k];
      }
    });
  }
};

template <class T>
void update_stored(const Queue& queue, const NewValues<T>& update, const Method& method) {
  const char* label = "minimove::plan::update_values";
  const auto count = static_cast<int64_t>(update.values.extent(0));
  if (method.processor == Processor::gpu) {
    with_lanes(method, [&](auto lanes) {
      constexpr int width = decltype(lanes)::value, threads = tuning::update_threads,
                    items = tuning::update_items;
      for_each_block<threads, width, tuning::some_registers>(queue, label,
                                                             ceil_div(count, int64_t{threads} * items),
                                                             UpdateTiles<width, threads, items, T>{update});
    });
  } else if constexpr (!on_gpu) {
    for_each(queue, label, count, [=](int64_t i) { update.values(i) = update.from(update.origins(i)); });
  }
}

}  // namespace

template <class T>
void update_tuned(const Queue& queue, const PlanData<T>& plan, const Span<const T>& ell_val,
                  const Span<const T>& coo_val) {
  const bool conjugate = plan.op == Operation::conjugate_transpose;
  const auto renew = [&](const StoredValues<T>& stored) {
    update_stored(queue, NewValues<T>{stored.origins, ell_val, coo_val, stored.values, conjugate},
                  plan.method);
  };
  renew(plan.diagonals.stored);
  renew(plan.even.stored);
  for (const Panel<T>& panel : plan.panels) renew(panel.stored);
}

#define MINIMOVE_INSTANTIATE(T) \
  template void update_tuned(const Queue&, const PlanData<T>&, const Span<const T>&, const Span<const T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
