#pragma once

#include <functional>

#include "common/model/case.hpp"
#include "common/support/buffer.hpp"

namespace minimove::driver {

/// Numbers in double precision. `im` is empty for real ones.
struct Numbers {
  Buffer<double> re, im;
};

/// A host matrix, indexed from 0, with sorted rows and no duplicates.
struct Csr {
  int64_t rows = 0, cols = 0;
  Buffer<int64_t> row_ptr;
  Buffer<int32_t> col;
  Numbers values;  ///< Empty where the case's seed gives the values.

  int64_t nnz() const { return row_ptr[rows]; }
};

/// Rows [begin, end) of a matrix.
struct RowRange {
  int64_t begin, end;
  int64_t first_entry = 0;  ///< How many entries the rows before them have. Only values depend on it.

  int64_t count() const { return end - begin; }
};

/// Makes some rows of a matrix, and no others, as a matrix with all of its columns.
using RowMaker = std::function<Csr(const RowRange&)>;

/// Turns counts in row_ptr[1..rows] into row pointers.
inline void accumulate_rows(Buffer<int64_t>& row_ptr) {
  row_ptr[0] = 0;
  for (int64_t i = 1; i < row_ptr.size(); ++i) row_ptr[i] += row_ptr[i - 1];
}

}  // namespace minimove::driver
