#pragma once

#include <cstring>
#include "minimove/core/kokkos.hpp"

/// Expands MACRO(T) for each value type that the library is compiled for.
#define MINIMOVE_FOR_EACH_SCALAR(MACRO) \
  MACRO(float)                          \
  MACRO(double)                         \
  MACRO(Kokkos::complex<float>)         \
  MACRO(Kokkos::complex<double>)

namespace minimove::detail {

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;

template <class T>
inline constexpr bool is_scalar = std::is_same_v<T, float> || std::is_same_v<T, double> || is_complex<T>;

template <class T>
KOKKOS_INLINE_FUNCTION T conjugate_if(bool, T value) {
  return value;
}

template <class Real>
KOKKOS_INLINE_FUNCTION Kokkos::complex<Real> conjugate_if(bool wanted, Kokkos::complex<Real> value) {
  return {value.real(), wanted ? -value.imag() : value.imag()};
}

/// An atomic addition made of integer compare-and-swap, which works on any memory.
template <class Real>
KOKKOS_INLINE_FUNCTION void add_by_swapping(Real& target, Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long long>;
  Bits seen;  // A guess, which the swap checks.
  memcpy(&seen, &target, sizeof seen);
  for (;;) {
    Real sum;
    memcpy(&sum, &seen, sizeof sum);
    sum += value;
    Bits wanted;
    memcpy(&wanted, &sum, sizeof sum);
    const Bits found = Kokkos::atomic_compare_exchange(reinterpret_cast<Bits*>(&target), seen, wanted);
    if (found == seen) return;
    seen = found;
  }
}

/// `by_swapping` is for memory on which an AMD GPU's own floating-point addition may do nothing.
template <class T>
KOKKOS_INLINE_FUNCTION void atomic_accumulate(T& target, T value, bool by_swapping) {
  if (on_hip && by_swapping) return add_by_swapping(target, value);
  Kokkos::atomic_add(&target, value);
}

/// Part by part, because Kokkos takes a lock for a 16-byte atomic.
template <class Real>
KOKKOS_INLINE_FUNCTION void atomic_accumulate(Kokkos::complex<Real>& target, Kokkos::complex<Real> value,
                                              bool by_swapping) {
  atomic_accumulate(target.real(), value.real(), by_swapping);
  atomic_accumulate(target.imag(), value.imag(), by_swapping);
}

// Not Kokkos::min and max: they take references, which device code cannot have to a constexpr variable.
template <class T>
KOKKOS_INLINE_FUNCTION constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_INLINE_FUNCTION constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

KOKKOS_INLINE_FUNCTION constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
KOKKOS_INLINE_FUNCTION constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

/// The first index in [low, high) at which `below` is false, given that it is true only on a prefix.
template <class Index, class Predicate>
KOKKOS_INLINE_FUNCTION Index partition_point(Index low, Index high, const Predicate& below) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (below(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace minimove::detail
