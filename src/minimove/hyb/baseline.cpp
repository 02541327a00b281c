// Sparse matrix-vector product, the baseline: y = alpha * op(A) * x + beta * y, for A in the HYB format.
//
// The first `width` entries of every row are in the ELL part, where slot k of row i is at k * rows + i, so
// that neighbouring rows read neighbouring memory. What is left of the longer rows is the COO part: a list of
// (row, column, value). A product runs the ELL kernel and then the COO kernel. A transposed one scales y
// first.
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {

/// y = beta * y. As everywhere, beta = 0 overwrites y without reading it.
template <class T>
void scale_baseline(const Queue& queue, const Range& rows, const Product<T>& product) {
  const auto scale_one = KOKKOS_LAMBDA(int64_t i) {
    const T beta = product.beta.get();
    if (beta != T(1)) product.y(i) = beta == T(0) ? T(0) : beta * product.y(i);
  };
  const char* label = "minimove::hybmv::scale";
  if (queue.recording()) return queue.record(label, rows, scale_one);  // For a graph, to run later.
  Kokkos::parallel_for(label, rows, scale_one);
}

/// Each row of A is a work item. A short row ends in padding, whose column is out of range.
template <class T>
void ell_baseline(const Queue& queue, const Range& rows, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product) {
  const Span<const int32_t> columns = a.ell_col;
  const Span<const T> values = a.ell_val;
  const int64_t height = a.rows, cols = a.cols, width = a.ell_width, base = a.descriptor.base;
  const auto multiply_row = KOKKOS_LAMBDA(int64_t row) {
    const T alpha = product.alpha.get(), beta = product.beta.get();
    const bool transposed = op != Operation::none;
    if (alpha == T(0) && (transposed || beta == T(1))) return;
    T sum = 0;
    for (int64_t slot = 0; slot < width; ++slot) {
      const int64_t column = columns(slot * height + row) - base;
      if (column < 0 || column >= cols) break;
      const T value = conjugate_if(op == Operation::conjugate_transpose, values(slot * height + row));
      if (transposed) {
        atomic_accumulate(product.y(column), alpha * (value * product.x(row)));  // Other rows add here too.
      } else {
        sum += value * product.x(column);
      }
    }
    if (!transposed) product.y(row) = alpha * sum + (beta == T(0) ? T(0) : beta * product.y(row));
  };
  const char* label = "minimove::hybmv::ell";
  if (queue.recording()) return queue.record(label, rows, multiply_row);
  Kokkos::parallel_for(label, rows, multiply_row);
}

/// Each entry is a work item. Many add to the same element of y, so they add atomically.
template <class T>
void coo_baseline(const Queue& queue, const Range& entries, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product) {
  const Span<const int32_t> rows = a.coo_row, columns = a.coo_col;
  const Span<const T> values = a.coo_val;
  const int base = a.descriptor.base;
  const auto multiply_entry = KOKKOS_LAMBDA(int64_t e) {
    const T alpha = product.alpha.get();
    const bool transposed = op != Operation::none;
    if (alpha == T(0) && (transposed || product.beta.get() == T(1))) return;
    const int32_t row = rows(e) - base, column = columns(e) - base;
    const T value = conjugate_if(op == Operation::conjugate_transpose, values(e));
    atomic_accumulate(product.y(transposed ? column : row),
                      alpha * (value * product.x(transposed ? row : column)));
  };
  const char* label = "minimove::hybmv::coo";
  if (queue.recording()) return queue.record(label, entries, multiply_entry);
  Kokkos::parallel_for(label, entries, multiply_entry);
}

#define MINIMOVE_INSTANTIATE(T)                                                                              \
  template void scale_baseline(const Queue&, const Range&, const Product<T>&);                               \
  template void ell_baseline(const Queue&, const Range&, Operation, const HybMatrix<T>&, const Product<T>&); \
  template void coo_baseline(const Queue&, const Range&, Operation, const HybMatrix<T>&, const Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
