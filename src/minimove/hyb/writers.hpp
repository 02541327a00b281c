// How an entry goes from CSR to HYB, and back. The tiers differ in how they share the entries out.
#pragma once

#include "minimove/hyb/pattern.hpp"

namespace minimove::detail {

template <class T>
struct HybWriter {
  CsrArrays<const T, const int32_t, const int64_t> csr;
  Span<const int64_t> overflow;
  Span<int32_t> ell_col, coo_row, coo_col;
  Span<T> ell_val, coo_val;
  int64_t rows, width;
  int base;

  KOKKOS_INLINE_FUNCTION void write_ell(int64_t row, int64_t slot) const {
    const int64_t entry = csr.row_ptr(row) + slot;
    const bool real = entry < csr.row_ptr(row + 1);
    ell_col(slot * rows + row) = real ? csr.col_ind(entry - base) : -1;
    ell_val(slot * rows + row) = real ? csr.val(entry - base) : T(0);
  }

  KOKKOS_INLINE_FUNCTION void write_coo(int64_t row, int64_t place) const {
    const int64_t entry = csr.row_ptr(row) - base + width + place - overflow(row);
    coo_row(place) = static_cast<int32_t>(row + base);
    coo_col(place) = csr.col_ind(entry);
    coo_val(place) = csr.val(entry);
  }
};

template <class T>
struct CsrWriter {
  HybPattern pattern;
  Span<const T> ell_val, coo_val;
  CsrOutput<T> csr;

  KOKKOS_INLINE_FUNCTION void write_ell(int64_t row, int64_t slot) const {
    const int64_t place = csr.row_ptr(row) - pattern.base + slot;
    csr.col_ind(place) = pattern.ell_col(slot * pattern.rows + row);
    csr.val(place) = ell_val(slot * pattern.rows + row);
  }

  /// `end` is where the row's COO entries end; they are the last of the CSR row.
  KOKKOS_INLINE_FUNCTION void write_coo(int64_t row, int64_t entry, int64_t end) const {
    const int64_t place = csr.row_ptr(row + 1) - pattern.base - (end - entry);
    csr.col_ind(place) = pattern.coo_col(entry);
    csr.val(place) = coo_val(entry);
  }
};

}  // namespace minimove::detail
