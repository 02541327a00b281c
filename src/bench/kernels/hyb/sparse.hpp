// What the cases on a sparse matrix share.
#pragma once

#include "bench/device/problem.hpp"
#include "bench/reference/sparse.hpp"
#include "common/functions/hyb.hpp"
#include "common/matrix/csr.hpp"

namespace minimove::driver {

/// Where a rank's rows of a distributed product lie in the whole, and which elements of x it trades.
struct MatrixShare {
  /// A stretch of `halo` or of `wanted`.
  struct Neighbour {
    size_t rank;
    int64_t first, count;
  };

  int64_t whole_column(int64_t col) const { return col < own_cols ? first_col + col : halo[col - own_cols]; }

  MatrixShape whole;  ///< Of A.
  int64_t x_length = 0, y_length = 0;
  int64_t first_row = 0, first_col = 0, own_cols = 0;
  std::vector<int32_t> halo;    ///< The elements of the whole x that come from others, in order.
  std::vector<int32_t> wanted;  ///< The elements of this rank's part that go to others.
  std::vector<Neighbour> sources, targets;
};

/// The values of some rows, in the case's precision: those in `csr`, which loses them, or else those that the
/// seed gives.
Bytes take_values(const Case& c, Csr& csr, int64_t first_entry, int64_t all_rows);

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
  std::shared_ptr<const MatrixShare> share;  ///< If these are one rank's rows.
};

/// The transpose, with sorted rows.
HostMatrix transpose_of(const HostMatrix& a, Precision precision, bool conjugated);

/// A host matrix as device CSR arrays, in the case's base. The host matrix must outlive it.
struct DeviceCsr {
  DeviceCsr(const Case& c, const HostMatrix& host);

  /// Fills the arrays with random bits, for a call to overwrite.
  void blank(const Case& c) const;

  /// Compares the arrays bit for bit with the host matrix.
  Fault check() const;

  Array row_ptr, col, val;
};

}  // namespace minimove::driver
