// Exchanging two device vectors, alone or in batches. Every call is asynchronous.
#pragma once

#include "minimove/core/arguments.hpp"
#include "minimove/core/method.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/scalar.hpp"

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
                  const SwapOperand<T>& y, int64_t batch_count, const Method& method);

template <class T>
void swap_listed(const Queue& queue, int64_t n, const Span<const VectorPointer<T>>& x, int64_t incx,
                 const Span<const VectorPointer<T>>& y, int64_t incy, int64_t batch_count,
                 const Method& method);

/// Whether swap takes these Views. If not, a static_assert names the first that is wrong.
template <class X, class Y>
constexpr bool swappable() {
  constexpr bool x = is_output<X> && is_scalar<ValueOf<X>>;
  constexpr bool y = is_output<Y, ValueOf<X>>;
  static_assert(
      x, "minimove::swap: x must be a writable rank-1 device View of float, double or their Kokkos::complex");
  static_assert(!x || y,
                "minimove::swap: y must be a writable rank-1 device View of the same value type as x");
  return x && y;
}

template <class X, class Y>
void swap_views(const char* routine, const Queue& queue, int64_t n, const X& x, int64_t incx, int64_t stridex,
                const Y& y, int64_t incy, int64_t stridey, int64_t batch_count, const Method& method) {
  if constexpr (swappable<X, Y>()) {
    using T = ValueOf<X>;
    queue.keep(x, y);
    swap_strided<T>(routine, queue, n, {span_of<T>(routine, x), incx, stridex},
                    {span_of<T>(routine, y), incy, stridey}, batch_count, method);
  }
}

template <class Pointer>
inline constexpr bool is_vector_pointer = false;
template <class T>
inline constexpr bool is_vector_pointer<VectorPointer<T>> = is_scalar<T>;

}  // namespace detail

/// Exchanges x(i) and y(i). The Views have the same extent and any strides, and share no element.
template <class X, class Y>
void swap(const Queue& queue, const X& x, const Y& y, const Method& method = {}) {
  if constexpr (detail::swappable<X, Y>()) {
    using T = detail::ValueOf<X>;
    queue.keep(x, y);
    detail::swap_strided<T>("swap", queue, detail::same_extent("swap", "x and y", x.extent(0), y.extent(0)),
                            {detail::storage_of<T>(x), detail::stride_of(x), 0},
                            {detail::storage_of<T>(y), detail::stride_of(y), 0}, 1, method);
  }
}

/// As in rocBLAS, on contiguous Views: exchanges element i of x and of y, for i in [0, n); n <= 0 does
/// nothing. Element i is at i * inc, or at (n - 1 - i) * |inc| where inc is negative. Refuses an increment of
/// 0 with n > 1, and vectors that share an element.
template <class X, class Y>
void swap(const Queue& queue, int64_t n, const X& x, int64_t incx, const Y& y, int64_t incy,
          const Method& method = {}) {
  detail::swap_views("swap", queue, n, x, incx, 0, y, incy, 0, 1, method);
}

/// Swaps batch_count pairs; pair b starts at b * stridex and b * stridey. The pairs must not overlap.
template <class X, class Y>
void swap_strided_batched(const Queue& queue, int64_t n, const X& x, int64_t incx, int64_t stridex,
                          const Y& y, int64_t incy, int64_t stridey, int64_t batch_count,
                          const Method& method = {}) {
  detail::swap_views("swap_strided_batched", queue, n, x, incx, stridex, y, incy, stridey, batch_count,
                     method);
}

/// Swaps batch_count pairs, listed in device Views of VectorPointer<T>. The vectors are not checked.
template <class X, class Y>
void swap_batched(const Queue& queue, int64_t n, const X& x, int64_t incx, const Y& y, int64_t incy,
                  int64_t batch_count, const Method& method = {}) {
  using Pointer = detail::ValueOf<X>;
  constexpr bool x_fits = detail::is_input<X> && detail::is_vector_pointer<Pointer>;
  constexpr bool y_fits = detail::is_input<Y, Pointer>;
  static_assert(x_fits, "minimove::swap_batched: x must be a rank-1 device View of VectorPointer<T>");
  static_assert(!x_fits || y_fits,
                "minimove::swap_batched: y must be a rank-1 device View of the same type as x");
  if constexpr (x_fits && y_fits) {
    queue.keep(x, y);
    detail::swap_listed(queue, n, detail::span_of<const Pointer>("swap_batched", x), incx,
                        detail::span_of<const Pointer>("swap_batched", y), incy, batch_count, method);
  }
}

}  // namespace minimove
