// What the swap's entry points ask of each tier.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/swap/swap.hpp"

namespace minimove::detail {

/// Vectors in one array. Element i of vector b is values(b * stride + first + i * increment).
template <class T>
struct StridedVectors {
  Span<T> values;
  int64_t first, increment, stride;
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int64_t b, int64_t i) const {
    return values(b * stride + first + i * increment);
  }
};

/// Vectors that lie anywhere.
template <class T>
struct ListedVectors {
  Span<const VectorPointer<T>> list;
  int64_t first, increment;
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int64_t b, int64_t i) const {
    return list(b).data[first + i * increment];
  }
};

template <class Vectors>
void swap_baseline(const Queue& queue, const Range& items, int64_t n, bool batched, const Vectors& x,
                   const Vectors& y);

/// Returns false, having done nothing, where the baseline's launch is the fastest.
template <class T, template <class> class Vectors>
bool swap_tuned(const Queue& queue, int64_t n, int64_t batches, const Vectors<T>& x, const Vectors<T>& y,
                const Method& method);

}  // namespace minimove::detail
