// Checking a caller's CSR arrays, and reading their indices as the library's own types.
#pragma once

#include "minimove/hyb/matrix.hpp"

namespace minimove::detail {

void check_shape(const char* routine, int64_t rows, int64_t cols, const Descriptor& descriptor,
                 const Integers& row_ptr);

// The Views that these return are the caller's own arrays, where those are of the right type: only read them.

struct RowStarts {
  Vector<int64_t> starts;
  int64_t nnz, longest;
};

/// Throws unless they start at the base and never fall. Blocks.
RowStarts read_row_pointers(const char* routine, const Exec& exec, int64_t rows, int base,
                            const Integers& row_ptr);

/// Throws for a column that is out of range, however wide its type. Blocks.
Vector<int32_t> read_columns(const char* routine, const Exec& exec, int64_t nnz, int64_t cols, int base,
                             const Integers& col_ind);

/// The row of each entry, with the base.
Vector<int32_t> rows_of_entries(const Exec& exec, const RowStarts& row_ptr, int base);

/// The matrix as a COO part alone, which is only to be read: its values are still the caller's.
template <class T>
HybMatrix<T> borrow_as_coo(const char* routine, const Exec& exec, const GivenCsr<T>& csr) {
  HybMatrix<T> a;
  a.rows = csr.rows;
  a.cols = csr.cols;
  a.descriptor = csr.descriptor;
  if (a.rows == 0 || a.cols == 0) return a;
  const int base = a.descriptor.base;
  const RowStarts row_ptr = read_row_pointers(routine, exec, a.rows, base, csr.row_ptr);
  a.nnz = a.coo_nnz = row_ptr.nnz;
  require_storage(routine, "val", csr.val, a.nnz);
  require_no_more(routine, "val", csr.val.extent(0), a.nnz);
  a.coo_col = read_columns(routine, exec, a.nnz, a.cols, base, csr.col_ind);
  a.coo_row = rows_of_entries(exec, row_ptr, base);
  a.coo_val = Vector<T>(const_cast<T*>(csr.val.data()), a.nnz);
  fence(exec, "minimove::csr::rows");
  return a;
}

}  // namespace minimove::detail
