// Swap, the baseline: two vectors exchange their elements.
#include "minimove/swap/tiers.hpp"

namespace minimove::detail {

/// x and y each hold one vector of n elements, or a batch of them: x(b, i) is element i of vector b.
/// `items` counts through all the elements, and each is a work item.
template <class Vectors>
void swap_baseline(const Queue& queue, const Range& items, int64_t n, bool batched, const Vectors& x,
                   const Vectors& y) {
  const auto swap_one = KOKKOS_LAMBDA(int64_t item) {
    const int64_t b = batched ? item / n : 0;
    const int64_t i = item - b * n;
    auto& from_x = x(b, i);
    auto& from_y = y(b, i);
    const auto held = from_x;
    from_x = from_y;
    from_y = held;
  };
  const char* label = "minimove::swap::elements";
  if (queue.recording()) return queue.record(label, items, swap_one);  // For a graph, to run later.
  Kokkos::parallel_for(label, items, swap_one);
}

#define MINIMOVE_INSTANTIATE(T)                                                                    \
  template void swap_baseline(const Queue&, const Range&, int64_t, bool, const StridedVectors<T>&, \
                              const StridedVectors<T>&);                                           \
  template void swap_baseline(const Queue&, const Range&, int64_t, bool, const ListedVectors<T>&,  \
                              const ListedVectors<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
