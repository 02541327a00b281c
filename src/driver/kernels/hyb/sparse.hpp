// What the cases on a sparse matrix share.
#pragma once

#include "driver/device/problem.hpp"
#include "driver/problem/csr.hpp"
#include "driver/reference/sparse.hpp"

namespace minimove::driver {

/// The keys that describe a HYB matrix.
Names matrix_case_keys();

/// For Function::complete and Function::check_files.
void complete_matrix_case(Case& c);
void check_matrix_case_files(Case& c);

/// As far as it is known before the matrix is made: nnz is an upper bound.
MatrixShape expected_shape(const Case& c);

/// Whether a status check gave the matrix a negative size.
bool has_negative_size(const Case& c);

/// A case's matrix on the host, in the case's precision, and the ELL width that its partition rule gives.
struct HostMatrix {
  explicit HostMatrix(const Case& c);

  reference::Pattern pattern() const { return {csr.rows, csr.cols, csr.row_ptr.data(), csr.col.data()}; }

  /// Why the library must refuse the width; empty if it must not.
  std::string refusal() const;

  Csr csr;
  Bytes values;
  MatrixShape shape;
};

/// A host matrix as device CSR arrays, in the case's base.
struct DeviceCsr {
  /// Arrays that start as the matrix, or as random bits for a call to overwrite.
  DeviceCsr(const Case& c, const HostMatrix& host, bool blank = false);

  void reset() const;

  /// Compares the arrays bit for bit with the host matrix.
  Fault check() const;

  Array row_ptr, col, val;

 private:
  Fill row_fill_, col_fill_;
  const HostMatrix& host_;
};

/// The bytes of CSR with 32-bit indices.
inline double csr_bytes(const MatrixShape& shape, Precision precision) {
  return static_cast<double>(shape.nnz) * (4 + size_of(precision)) + 4 * static_cast<double>(shape.rows + 1);
}

}  // namespace minimove::driver
