#pragma once

#include "driver/problem/csr.hpp"

namespace minimove::driver {

enum class Symmetry { general, symmetric, skew, hermitian };

/// A matrix as a file lists it: in any order, with duplicates, and perhaps only one triangle.
struct Entries {
  int64_t rows = 0, cols = 0;
  bool complex = false;
  Symmetry symmetry = Symmetry::general;
  Buffer<int32_t> row, col;
  Numbers values;

  /// The number of entries once mirrored, with duplicates still counted.
  int64_t expanded() const;

  /// The number that to_csr would leave. The memory that this takes does not grow with the rows.
  int64_t distinct() const;
};

/// Mirrors, sorts, and sums duplicates in the file's order.
Csr to_csr(Entries entries);

/// The elements of a matrix of one row or one column.
Numbers to_vector(Entries entries);

/// Reads Matrix Market, or rocALUTION's binary format if the name ends in .csr; either may be compressed, or
/// in an archive.
Entries read_entries(const std::string& path);

}  // namespace minimove::driver
