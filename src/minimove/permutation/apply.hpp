// Applying a permutation to a vector of any value type.
#pragma once

#include "minimove/core/arguments.hpp"
#include "minimove/core/launch.hpp"

namespace minimove {
namespace detail {

template <bool Inverse, class I, class T>
struct Permute {
  StridedSpan<const I> p;
  StridedSpan<const T> x;
  StridedSpan<T> y;
  int base;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const {
    const uint64_t j = static_cast<uint64_t>(p(i)) - base;
    if (j < p.extent(0)) y(Inverse ? j : i) = x(Inverse ? i : j);
  }
};

template <bool Inverse, class P, class X, class Y>
void permute(const char* routine, const Queue& queue, const P& p, const X& x, const Y& y, int base) {
  using I = ValueOf<P>;
  using T = ValueOf<X>;
  static_assert(is_integer_input<P>,
                "minimove::apply_permutation: p must be a rank-1 device View of integers");
  static_assert(!is_integer_input<P> || is_input<X>,
                "minimove::apply_permutation: x must be a rank-1 device View");
  static_assert(
      !is_integer_input<P> || !is_input<X> || is_output<Y, T>,
      "minimove::apply_permutation: y must be a writable rank-1 device View of the same value type as x");
  if constexpr (is_integer_input<P> && is_input<X> && is_output<Y, T>) {
    require_not_left_out(routine, queue);
    const int64_t n = same_extent(routine, "p and x", p.extent(0), x.extent(0));
    same_extent(routine, "x and y", x.extent(0), y.extent(0));
    require_base(routine, base);
    if (n == 0) return;
    require_storage(routine, "p", p, n);
    require_storage(routine, "x", x, n);
    require_storage(routine, "y", y, n);
    const Elements written{y.data(), n, stride_of(y)};
    require_disjoint(routine, "x and y", sizeof(T), {x.data(), n, stride_of(x)}, written);
    if (sizeof(I) == sizeof(T))
      require_disjoint(routine, "p and y", sizeof(T), {p.data(), n, stride_of(p)}, written);
    queue.keep(p, x, y);
    for_each(queue, "minimove::apply_permutation", n,
             Permute<Inverse, I, T>{strided_span_of<const I>(p), strided_span_of<const T>(x),
                                    strided_span_of<T>(y), base});
  }
}

}  // namespace detail

// Both are asynchronous. The Views have the same extent and any strides, and y shares no element with the
// others. An entry of p that is out of range is passed over: see check_permutation.

/// y(i) = x(p(i) - base): p says where each element comes from.
template <class P, class X, class Y>
void apply_permutation(const Queue& queue, const P& p, const X& x, const Y& y, int base = 0) {
  detail::permute<false>("apply_permutation", queue, p, x, y, base);
}

/// y(p(i) - base) = x(i), which undoes apply_permutation.
template <class P, class X, class Y>
void apply_inverse_permutation(const Queue& queue, const P& p, const X& x, const Y& y, int base = 0) {
  detail::permute<true>("apply_inverse_permutation", queue, p, x, y, base);
}

}  // namespace minimove
