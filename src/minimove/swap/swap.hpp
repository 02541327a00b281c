// Exchanging two device vectors, alone or in batches. Every call is asynchronous.
#pragma once

#include "minimove/core/arguments.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/scalar.hpp"
#include "minimove/core/variant.hpp"

namespace minimove {

/// The lowest address of one vector of a batch. (Kokkos would read a View of T* as one of rank 2.)
template <class T>
struct VectorPointer {
  T* data;
};

namespace detail {

template <class T>
struct SwapOperand {
  Span<T> storage;
  int64_t increment;
  int64_t stride;
};

template <class T>
void swap_strided(const char* routine, const Queue& queue, int64_t n, const SwapOperand<T>& x,
                  const SwapOperand<T>& y, int64_t batch_count, Variant variant);

template <class T>
void swap_listed(const Queue& queue, int64_t n, const Span<const VectorPointer<T>>& x, int64_t incx,
                 const Span<const VectorPointer<T>>& y, int64_t incy, int64_t batch_count, Variant variant);

template <class T, class View>
SwapOperand<T> swap_operand(const char* routine, const View& view, int64_t increment, int64_t stride) {
  static_assert(is_scalar<T>, "swap takes writable Views of float, double or their Kokkos::complex");
  return {span_of<T>(routine, view), increment, stride};
}

}  // namespace detail

/// Exchanges element i of x and of y, for i in [0, n); n <= 0 does nothing.
/// Element i is at i * inc, or at (n - 1 - i) * |inc| where inc is negative.
/// Refuses an increment of 0 with n > 1, and vectors that share an element.
template <class X, class Y>
void swap(const Queue& queue, int64_t n, const X& x, int64_t incx, const Y& y, int64_t incy,
          Variant variant = Variant::tuned) {
  using T = typename X::value_type;
  detail::swap_strided<T>("swap", queue, n, detail::swap_operand<T>("swap", x, incx, 0),
                          detail::swap_operand<T>("swap", y, incy, 0), 1, variant);
}

/// Swaps batch_count pairs; pair b starts at b * stridex and b * stridey. The pairs must not overlap.
template <class X, class Y>
void swap_strided_batched(const Queue& queue, int64_t n, const X& x, int64_t incx, int64_t stridex,
                          const Y& y, int64_t incy, int64_t stridey, int64_t batch_count,
                          Variant variant = Variant::tuned) {
  using T = typename X::value_type;
  const char* routine = "swap_strided_batched";
  detail::swap_strided<T>(routine, queue, n, detail::swap_operand<T>(routine, x, incx, stridex),
                          detail::swap_operand<T>(routine, y, incy, stridey), batch_count, variant);
}

/// Swaps batch_count pairs, listed in device Views of VectorPointer<T>. The vectors are not checked.
template <class X, class Y>
void swap_batched(const Queue& queue, int64_t n, const X& x, int64_t incx, const Y& y, int64_t incy,
                  int64_t batch_count, Variant variant = Variant::tuned) {
  using Pointer = typename X::const_value_type;
  detail::swap_listed(queue, n, detail::span_of<Pointer>("swap_batched", x), incx,
                      detail::span_of<Pointer>("swap_batched", y), incy, batch_count, variant);
}

}  // namespace minimove
