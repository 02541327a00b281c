// A sparse matrix, as a deck describes it.
#pragma once

#include <map>

#include "driver/model/types.hpp"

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
};

extern const Names matrix_kind_names;
inline const std::string& name_of(MatrixKind kind) { return matrix_kind_names[static_cast<size_t>(kind)]; }

struct MatrixSpec {
  MatrixKind kind = MatrixKind::file;
  std::string file;
  int64_t grid = unset, rows = unset, cols = unset, scale = unset;
  int64_t per_row = 16, width = 15, dense_rows = 0;
  int64_t dimx = unset, dimy = unset, dimz = unset;
  int64_t ll = -2, l = -1, u = 1, uu = 2;
};

bool operator==(const MatrixSpec& a, const MatrixSpec& b);

/// Each count of a MatrixSpec, by its key.
extern const std::map<std::string, int64_t MatrixSpec::*> matrix_fields;

/// The keys of the counts that a kind takes.
Names counts_of(MatrixKind kind);

/// "stencil7(100)", or a file's name without its folder.
std::string describe(const MatrixSpec& spec);

struct MatrixShape {
  int64_t rows = 0, cols = 0, nnz = 0;
  int64_t ell_width = 0, coo_nnz = 0;
};

}  // namespace minimove::driver
