// Permutation inversion, the baseline. Indices count from `base`, which is 0 or 1.
//
// A Span is an unmanaged rank-1 View, and a Range is a RangePolicy on the caller's execution space instance.
// The Queue matters only while a Kokkos graph is being recorded. permutation.cpp checks the arguments and
// calls this.
#include "minimove/permutation/tiers.hpp"

namespace minimove::detail {

/// If p takes i to j, then q takes j back to i. Each entry of p is a work item: it is read in order, and the
/// write lands wherever p says. No two writes meet, as long as p is a permutation. An entry out of range
/// is passed over.
template <class I>
void invert_baseline(const Queue& queue, const Range& entries, const Span<const I>& p, const Span<I>& q,
                     int base) {
  const auto invert_one = KOKKOS_LAMBDA(int64_t i) {
    if (p(i) >= base && static_cast<size_t>(p(i) - base) < q.extent(0))
      q(p(i) - base) = static_cast<I>(i + base);
  };
  const char* label = "minimove::inverse_permutation::scatter";
  if (queue.recording()) return queue.record(label, entries, invert_one);  // For a graph, to run later.
  Kokkos::parallel_for(label, entries, invert_one);
}

/// The permutation that moves nothing: a function of its own, which always counts from 0.
template <class I>
void identity_baseline(const Queue& queue, const Range& entries, const Span<I>& p) {
  const auto write_one = KOKKOS_LAMBDA(int64_t i) { p(i) = static_cast<I>(i); };
  const char* label = "minimove::identity_permutation::entries";
  if (queue.recording()) return queue.record(label, entries, write_one);
  Kokkos::parallel_for(label, entries, write_one);
}

template void invert_baseline(const Queue&, const Range&, const Span<const int32_t>&, const Span<int32_t>&,
                              int);
template void invert_baseline(const Queue&, const Range&, const Span<const int64_t>&, const Span<int64_t>&,
                              int);
template void identity_baseline(const Queue&, const Range&, const Span<int32_t>&);
template void identity_baseline(const Queue&, const Range&, const Span<int64_t>&);

}  // namespace minimove::detail
