#pragma once

#include "minimove/hyb/matrix.hpp"

namespace minimove::detail {

/// Where a HYB matrix has entries, in a form that kernels can capture.
struct HybPattern {
  Span<const int32_t> ell_col, coo_row, coo_col;
  int64_t rows, cols, width, coo_nnz;
  int base;

  KOKKOS_INLINE_FUNCTION bool is_padding(int64_t row, int64_t slot) const {
    const int64_t column = int64_t{ell_col(slot * rows + row)} - base;
    return column < 0 || column >= cols;
  }

  KOKKOS_INLINE_FUNCTION int64_t ell_length(int64_t row) const {
    if (width == 0 || !is_padding(row, width - 1)) return width;
    return partition_point<int64_t>(0, width - 1, [&](int64_t slot) { return !is_padding(row, slot); });
  }

  /// Where the COO entries of a row start.
  KOKKOS_INLINE_FUNCTION int64_t coo_begin(int64_t row) const {
    return partition_point<int64_t>(0, coo_nnz, [&](int64_t e) { return coo_row(e) - base < row; });
  }
};

template <class T>
HybPattern pattern_of(const HybMatrix<T>& hyb) {
  return {hyb.ell_col, hyb.coo_row,   hyb.coo_col, hyb.rows,
          hyb.cols,    hyb.ell_width, hyb.coo_nnz, hyb.descriptor.base};
}

}  // namespace minimove::detail
