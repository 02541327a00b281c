// What the cases on a sparse matrix share.
#pragma once

#include "driver/device/problem.hpp"
#include "driver/kernels/hyb/parameters.hpp"
#include "driver/problem/csr.hpp"
#include "driver/reference/sparse.hpp"

namespace minimove::driver {

/// A case's matrix on the host, in the case's precision, and the ELL width that its partition rule gives.
struct HostMatrix {
  HostMatrix(const Case& c, const HybSpec& hyb);

  /// Of arrays that are already made, with the automatic partition.
  HostMatrix(Csr indices, Bytes entries);

  reference::Pattern pattern() const { return {csr.rows, csr.cols, csr.row_ptr.data(), csr.col.data()}; }

  /// Why the library must refuse the width; empty if it must not.
  std::string refusal() const { return width_refusal(shape, shape.ell_width); }

  HybSpec spec;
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

}  // namespace minimove::driver
