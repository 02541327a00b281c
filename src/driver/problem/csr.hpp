#pragma once

#include "driver/problem/values.hpp"

namespace minimove::driver {

/// A host matrix, indexed from 0, with sorted rows and no duplicates.
struct Csr {
  int64_t rows = 0, cols = 0;
  Buffer<int64_t> row_ptr;
  Buffer<int32_t> col;
  Numbers values;  ///< Empty where the case's seed gives the values.

  int64_t nnz() const { return row_ptr[rows]; }
};

/// Turns counts in row_ptr[1..rows] into row pointers.
inline void accumulate_rows(Buffer<int64_t>& row_ptr) {
  row_ptr[0] = 0;
  for (int64_t i = 1; i < row_ptr.size(); ++i) row_ptr[i] += row_ptr[i - 1];
}

}  // namespace minimove::driver
