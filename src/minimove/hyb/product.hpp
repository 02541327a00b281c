// The rules that the baseline and the tuned product share.
#pragma once

#include "minimove/hyb/hybmv.hpp"

namespace minimove::detail {

inline void check_operation(const char* routine, Operation op) {
  if (op != Operation::none && op != Operation::transpose && op != Operation::conjugate_transpose) {
    throw InvalidValue(routine, "unknown operation ", static_cast<int>(op));
  }
}

/// Checks a product with a rows x cols op(A), and deals with the cases that need no matrix.
/// Returns whether there is more to do.
template <class T>
bool begin_product(const Queue& queue, int64_t rows, int64_t cols, bool empty, const Product<T>& product);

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

}  // namespace minimove::detail
