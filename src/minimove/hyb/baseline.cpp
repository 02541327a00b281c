// Sparse matrix-vector product, the baseline: y = alpha * op(A) * x + beta * y, where op(A) is A, its
// transpose or its conjugate transpose.
//
// A is in the hybrid (HYB) format. The first `width` entries of every row are in the ELL part, where slot k
// of row i is at k * n_rows + i, so that neighbouring rows read neighbouring memory. What is left of the
// longer rows is the COO part: a list of (row, column, value). Indices count from `base`, which is 0 or 1. A
// product runs the ELL kernel and then the COO kernel. A transposed one scales y first.
//
// A Product holds x, y, alpha and beta. The last two may lie in device memory, so a kernel reads them with
// get(). A Span is an unmanaged rank-1 View, and a Range is a RangePolicy on the caller's execution space
// instance. The Queue matters only while a Kokkos graph is being recorded. hybmv.cpp checks the arguments,
// and calls this for each vector.
#include "minimove/core/runtime.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {

/// y = beta * y. As everywhere, beta = 0 overwrites y without reading it.
template <class T>
void scale_baseline(const Queue& queue, const Range& items, const Product<T>& product) {
  const auto scale_one = KOKKOS_LAMBDA(int64_t i) {
    const T beta = product.beta.get();
    if (beta != T(1)) product.y(i) = beta == T(0) ? T(0) : beta * product.y(i);
  };
  const char* label = "minimove::hybmv::scale";
  if (queue.recording()) return queue.record(label, items, scale_one);  // For a graph, to run later.
  Kokkos::parallel_for(label, items, scale_one);
}

/// Each row of A is a work item. A short row ends in padding, whose column is out of range.
template <class T>
void ell_baseline(const Queue& queue, const Range& items, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product) {
  const Span<const int32_t> columns = a.ell_col;
  const Span<const T> values = a.ell_val;
  const int64_t n_rows = a.rows, n_cols = a.cols, width = a.ell_width, base = a.descriptor.base;
  const bool by_swapping = op != Operation::none && may_be_fine_grained(product.y.data());
  const auto multiply_row = KOKKOS_LAMBDA(int64_t row) {
    const T alpha = product.alpha.get(), beta = product.beta.get();
    if (alpha == T(0) && (op != Operation::none || beta == T(1))) return;  // y is already what it should be.
    if (op == Operation::none) {
      T sum = 0;
      for (int64_t slot = 0; slot < width; ++slot) {
        const int64_t column = columns(slot * n_rows + row) - base;
        if (column < 0 || column >= n_cols) break;
        sum += values(slot * n_rows + row) * product.x(column);
      }
      product.y(row) = alpha * sum + (beta == T(0) ? T(0) : beta * product.y(row));
      return;
    }
    for (int64_t slot = 0; slot < width; ++slot) {
      const int64_t column = columns(slot * n_rows + row) - base;
      if (column < 0 || column >= n_cols) break;
      const T value = conjugate_if(op == Operation::conjugate_transpose, values(slot * n_rows + row));
      // Other rows add here too.
      atomic_accumulate(product.y(column), alpha * (value * product.x(row)), by_swapping);
    }
  };
  const char* label = "minimove::hybmv::ell";
  if (queue.recording()) return queue.record(label, items, multiply_row);
  Kokkos::parallel_for(label, items, multiply_row);
}

/// Each entry is a work item. Many add to the same element of y, so they add atomically:
/// atomic_accumulate is Kokkos::atomic_add, part by part for a complex number. On an AMD GPU's
/// fine-grained memory, where that could lose an addition, it is a compare-and-swap loop.
template <class T>
void coo_baseline(const Queue& queue, const Range& items, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product) {
  const Span<const int32_t> rows = a.coo_row, columns = a.coo_col;
  const Span<const T> values = a.coo_val;
  const int base = a.descriptor.base;
  const bool by_swapping = may_be_fine_grained(product.y.data());
  const auto multiply_entry = KOKKOS_LAMBDA(int64_t e) {
    const T alpha = product.alpha.get();
    const bool transposed = op != Operation::none;
    if (alpha == T(0) && (transposed || product.beta.get() == T(1))) return;
    const int32_t row = rows(e) - base, column = columns(e) - base;
    const T value = conjugate_if(op == Operation::conjugate_transpose, values(e));
    atomic_accumulate(product.y(transposed ? column : row),
                      alpha * (value * product.x(transposed ? row : column)), by_swapping);
  };
  const char* label = "minimove::hybmv::coo";
  if (queue.recording()) return queue.record(label, items, multiply_entry);
  Kokkos::parallel_for(label, items, multiply_entry);
}

#define MINIMOVE_INSTANTIATE(T)                                                                              \
  template void scale_baseline(const Queue&, const Range&, const Product<T>&);                               \
  template void ell_baseline(const Queue&, const Range&, Operation, const HybMatrix<T>&, const Product<T>&); \
  template void coo_baseline(const Queue&, const Range&, Operation, const HybMatrix<T>&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
