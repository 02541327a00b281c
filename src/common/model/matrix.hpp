// A sparse matrix, as a deck describes it.
#pragma once

#include <map>

#include "common/model/types.hpp"

namespace minimove::driver {

enum class MatrixKind {
  file,
  stencil5,
  stencil7,
  stencil9,
  stencil27,
  uniform,
  rmat,
  band,
  random,
  laplace_2d,
  laplace_3d,
  tridiagonal,
  pentadiagonal,
  zero,
  mesh,
};

extern const Names matrix_kind_names;
inline const std::string& name_of(MatrixKind kind) { return matrix_kind_names[static_cast<size_t>(kind)]; }

/// Of the rows and columns of a mesh or a file. With `none` a file keeps its own.
enum class MatrixOrder { none, rcm, random };
extern const Names order_names;
inline const std::string& name_of(MatrixOrder order) { return order_names[static_cast<size_t>(order)]; }
inline MatrixOrder usual_order(MatrixKind kind) {
  return kind == MatrixKind::mesh ? MatrixOrder::rcm : MatrixOrder::none;
}

struct MatrixSpec {
  MatrixKind kind = MatrixKind::file;
  std::string file;
  int64_t grid = unset, rows = unset, cols = unset, scale = unset;
  int64_t per_row = 16, width = 15, dense_rows = 0;
  int64_t dimx = unset, dimy = unset, dimz = unset;
  int64_t ll = -2, l = -1, u = 1, uu = 2;
  int64_t entries = unset;  ///< About how many: a file is repeated to this size, and a mesh is made to it.
  int64_t unknowns = 1, dimensions = 3;
  MatrixOrder order = usual_order(kind);

  // These two say how the file is found, and so are in no label, hash or result.
  bool optional = false;  ///< Without the file, the case is skipped.
  std::string found_at;   ///< An absolute path, if the file is not where the deck says.

  /// What to open, as an argument for Case::path.
  const std::string& source() const { return found_at.empty() ? file : found_at; }
};

bool operator==(const MatrixSpec& a, const MatrixSpec& b);

/// Each count of a MatrixSpec, by its key.
extern const std::map<std::string, int64_t MatrixSpec::*> matrix_fields;

/// The keys of the counts that a kind takes.
Names counts_of(MatrixKind kind);

/// "stencil7(100)", "mesh(rows=900,unknowns=3)" or "a.mtx(entries=5000)". A file is named without its folder.
std::string describe(const MatrixSpec& spec);

struct MatrixShape {
  int64_t rows = 0, cols = 0, nnz = 0;
  int64_t ell_width = 0, coo_nnz = 0;
};

}  // namespace minimove::driver
