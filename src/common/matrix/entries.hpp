#pragma once

#include "common/matrix/csr.hpp"

namespace minimove::driver {

enum class Symmetry { general, symmetric, skew, hermitian };

/// A matrix as a file lists it: in any order, with duplicates, and perhaps only one triangle.
struct Entries {
  int64_t rows = 0, cols = 0;
  bool complex = false;
  Symmetry symmetry = Symmetry::general;
  Buffer<int32_t> row, col;
  Numbers values;
  bool valued = true;  ///< If not, the values are ones that stand in for those of the case's seed.
  /// Without values, an entry may be a full block. `row` and `col` then count blocks.
  int64_t block_rows = 1, block_cols = 1;

  /// The number of entries once mirrored, with duplicates still counted.
  int64_t expanded() const;

  /// The number that to_csr would leave. The memory that this takes does not grow with the rows.
  int64_t distinct() const;
};

/// Mirrors, sorts, and sums duplicates in the file's order.
Csr to_csr(Entries entries);

/// The elements of a matrix of one row or one column.
Numbers to_vector(Entries entries);

/// Reads .csr, .rocsparseio, .smtx, .bsmtx and .npz files, of which the first two may have any name, and
/// otherwise Matrix Market. Each may be compressed, or in an archive.
Entries read_entries(const std::string& path);

/// The line of a Matrix Market file that holds an element of a vector, by reading the file again.
Location locate_vector_element(const std::string& path, int64_t index);

}  // namespace minimove::driver
