// The rows of op(A), read in place from the HYB arrays of A.
#pragma once

#include "minimove/hyb/pattern.hpp"
#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {

struct RowSource {
  HybPattern a;
  Span<const int64_t> coo_begin;  ///< For each row of A, and one more; empty without a COO part.
  Span<const int32_t> ell_length;
  /// For a transpose: its entries in CSR order, each a row of A in the high half and a place in that row
  /// in the low half.
  Span<const int64_t> transposed_begin;
  Span<const uint64_t> transposed_entries;
  bool transposed;

  KOKKOS_INLINE_FUNCTION int64_t rows() const { return transposed ? a.cols : a.rows; }
  KOKKOS_INLINE_FUNCTION int64_t cols() const { return transposed ? a.rows : a.cols; }

  KOKKOS_INLINE_FUNCTION int64_t length(int64_t row) const {
    if (transposed) return transposed_begin(row + 1) - transposed_begin(row);
    return ell_length(row) + (a.coo_nnz > 0 ? coo_begin(row + 1) - coo_begin(row) : 0);
  }

  /// Where entry k of a row of A lies: in the ELL arrays if not negative, else at ~place in the COO arrays.
  KOKKOS_INLINE_FUNCTION int64_t place_in_a(int64_t row, int64_t k) const {
    if (a.coo_nnz == 0 || k < ell_length(row)) return k * a.rows + row;
    return ~(coo_begin(row) + k - ell_length(row));
  }

  KOKKOS_INLINE_FUNCTION int64_t place(int64_t row, int64_t k) const {
    if (!transposed) return place_in_a(row, k);
    const uint64_t entry = transposed_entries(transposed_begin(row) + k);
    return place_in_a(static_cast<int64_t>(entry >> 32), static_cast<uint32_t>(entry));
  }

  /// From 0.
  KOKKOS_INLINE_FUNCTION int32_t column(int64_t row, int64_t k) const {
    if (transposed) return static_cast<int32_t>(transposed_entries(transposed_begin(row) + k) >> 32);
    const int64_t at = place_in_a(row, k);
    if (at >= 0) prefetch_far(a.ell_col.data() + at + tuning::cpu_ell_rows_ahead);
    return (at >= 0 ? a.ell_col(at) : a.coo_col(~at)) - a.base;
  }
};

/// Owns the arrays that a RowSource refers to.
class IndexedRows {
 public:
  IndexedRows(const Exec& exec, const HybPattern& a, bool transposed);
  const RowSource& source() const { return source_; }

 private:
  RowSource source_;
  Vector<int64_t> coo_begin_, transposed_begin_;
  Vector<int32_t> ell_length_;
  Vector<uint64_t> transposed_entries_;
};

}  // namespace minimove::detail
