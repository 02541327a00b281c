// Swap, the baseline: two vectors exchange their elements.
//
// A Span is an unmanaged rank-1 View, and a Range is a RangePolicy on the caller's execution space instance.
// The Queue matters only while a Kokkos graph is being recorded. swap.cpp checks the arguments and calls
// this.
#include "minimove/swap/tiers.hpp"

namespace minimove::detail {

/// x and y each hold one vector of n elements, or a batch of them: x(b, i) is element i of vector b,
/// with its increment applied. A batch lies in one array (StridedVectors) or anywhere (ListedVectors).
/// `items` counts through all the elements, and each is a work item.
template <class Vectors>
void swap_baseline(const Queue& queue, const Range& items, int64_t n, bool batched, const Vectors& x,
                   const Vectors& y) {
  const auto swap_one = KOKKOS_LAMBDA(int64_t item) {
    const int64_t b = batched ? item / n : 0;  // One vector needs no division.
    const int64_t i = item - b * n;
    auto& x_i = x(b, i);
    auto& y_i = y(b, i);
    const auto held = x_i;
    x_i = y_i;
    y_i = held;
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
