#include "common/matrix/sizes.hpp"

#include <algorithm>

#include "common/model/function.hpp"

namespace minimove::driver {
namespace {

/// It never falls as the rows rise, and is the same on every machine, since sizes are searched for with it.
int64_t mean_entries(const MatrixSpec& spec, int64_t rows) {
  if (rows == 0) return 0;
  const auto dimensions = static_cast<int>(spec.dimensions);
  const int64_t nodes = nodes_for(rows, spec.unknowns);
  // Among random points that are one to a unit of volume: a point's edges, and their extent along an axis.
  double neighbours = dimensions == 3 ? 15.535 : 6;
  const double extent = dimensions == 3 ? 0.64 : 0.72;
  const double side = static_cast<double>(whole_root(nodes << 9 * dimensions, dimensions)) / 512;
  for (int axis = 0; axis < dimensions; ++axis) neighbours *= 1 - extent / side;
  const auto n = static_cast<double>(rows);
  return static_cast<int64_t>(n * std::min(n, static_cast<double>(spec.unknowns) * (1 + neighbours)));
}

/// The fewest whole nodes that reach `entries`.
int64_t rows_for_entries(const MatrixSpec& spec) {
  int64_t low = 0;
  for (int64_t high = INT32_MAX / spec.unknowns + 1; low < high;) {
    const int64_t nodes = low + (high - low) / 2;
    if (mean_entries(spec, nodes * spec.unknowns) < spec.entries) {
      low = nodes + 1;
    } else {
      high = nodes;
    }
  }
  return low * spec.unknowns;
}

/// The least and the most that a count can be, given those that come before it.
std::pair<int64_t, int64_t> range_of(const MatrixSpec& spec, const std::string& key) {
  if (key == "grid" || key == "scale") return {0, matrix_knob(spec.kind).most};
  if (key == "per_row") return {0, spec.kind == MatrixKind::rmat ? 1 << 20 : spec.cols};
  if (key == "dense_rows") return {0, spec.rows};
  if (key == "l" || key == "ll") return {-INT32_MAX, key == "l" ? -1 : -2};
  return {key == "uu" ? spec.u + 1 : key == "u" ? 1 : 0, INT32_MAX};
}

void check_mesh(const MatrixSpec& spec) {
  if (spec.order == MatrixOrder::none) throw KeyError("order", "a mesh's 'order' is rcm or random");
  require_count("unknowns", spec.unknowns, 1, 6);
  require_count("dimensions", spec.dimensions, 2, 3);
  if (spec.entries == unset) {
    if (spec.rows == unset) throw KeyError("matrix", "a mesh needs 'rows' or 'entries'");
    return require_count("rows", spec.rows, 0, INT32_MAX);
  }
  if (spec.rows != unset) throw KeyError("entries", "a mesh takes 'rows' or 'entries', not both");
  require_count("entries", spec.entries, 0);
  if (mesh_shape(spec).rows > INT32_MAX) {
    throw KeyError("entries", fmt::format("'entries' is {}, which takes a mesh past the limit of {} rows",
                                          spec.entries, INT32_MAX));
  }
}

/// Entries of a mesh whose points touch all their neighbours, diagonal ones too.
int64_t box_entries(int64_t x, int64_t y, int64_t z) {
  return x * y * z == 0 ? 0 : (3 * x - 2) * (3 * y - 2) * (3 * z - 2);
}

/// As rocSPARSE's tests choose it.
int64_t random_entries(int64_t m, int64_t n) {
  if (m < 32 && n < 32) return std::min(m * n, std::max(m, m * n / 4));
  if (m > 1000 || n > 1000) return std::min(m * n, 2 * std::min(m, n));
  return m * n / 50;
}

}  // namespace

int64_t whole_root(int64_t count, int dimensions) {
  int64_t root = 0;
  for (int64_t bit = int64_t{1} << 30; bit > 0; bit /= 2) {
    const int64_t side = root + bit;
    if (side * side <= (dimensions == 3 ? count / side : count)) root = side;
  }
  return root;
}

MatrixShape mesh_shape(const MatrixSpec& spec) {
  const int64_t rows = spec.entries == unset ? spec.rows : rows_for_entries(spec);
  return {rows, rows, mean_entries(spec, rows)};
}

MatrixKnob matrix_knob(MatrixKind kind) {
  switch (kind) {
    case MatrixKind::stencil5:
    case MatrixKind::stencil9: return {&MatrixSpec::grid, 46340};
    case MatrixKind::stencil7:
    case MatrixKind::stencil27: return {&MatrixSpec::grid, 1290};
    case MatrixKind::mesh:
    case MatrixKind::uniform:
    case MatrixKind::band: return {&MatrixSpec::rows, INT32_MAX};
    case MatrixKind::rmat: return {&MatrixSpec::scale, 30};
    default: return {nullptr, 0};
  }
}

void complete_matrix(MatrixSpec& spec) {
  if (spec.kind == MatrixKind::mesh) return check_mesh(spec);
  if (spec.kind == MatrixKind::file) {
    if (spec.file.empty()) throw KeyError("matrix", "'matrix' is missing, or names no file");
    if (spec.entries != unset) require_count("entries", spec.entries, 0, int64_t{1} << 60);
    return;
  }
  double points = 1;
  for (const std::string& key : counts_of(spec.kind)) {
    int64_t& count = spec.*matrix_fields.at(key);
    if (key == "cols" && count == unset) count = spec.rows;
    const auto [least, most] = range_of(spec, key);
    require_count(key, count, least, most);
    if (key.rfind("dim", 0) == 0) points *= static_cast<double>(count);
  }
  if (spec.kind == MatrixKind::pentadiagonal) require_count("ll", spec.ll, -INT32_MAX, spec.l - 1);
  if (points > INT32_MAX)
    throw KeyError("dimx",
                   fmt::format("the mesh has {:g} points, past the limit of {} rows", points, INT32_MAX));
}

MatrixShape estimate_shape(const MatrixSpec& spec) {
  const int64_t g = spec.grid;
  const int64_t rows = spec.rows;
  const int64_t cols = spec.cols == unset ? rows : spec.cols;
  const auto square = [](int64_t n, int64_t nnz) { return MatrixShape{n, n, nnz}; };
  switch (spec.kind) {
    case MatrixKind::stencil5: return square(g * g, 5 * g * g - 4 * g);
    case MatrixKind::stencil7: return square(g * g * g, 7 * g * g * g - 6 * g * g);
    case MatrixKind::stencil9: return square(g * g, box_entries(g, g, 1));
    case MatrixKind::stencil27: return square(g * g * g, box_entries(g, g, g));
    case MatrixKind::laplace_2d: return square(spec.dimx * spec.dimy, box_entries(spec.dimx, spec.dimy, 1));
    case MatrixKind::laplace_3d:
      return square(spec.dimx * spec.dimy * spec.dimz, box_entries(spec.dimx, spec.dimy, spec.dimz));
    case MatrixKind::mesh: return mesh_shape(spec);
    case MatrixKind::uniform: return {rows, cols, rows * spec.per_row};
    case MatrixKind::rmat: return square(int64_t{1} << spec.scale, spec.per_row << spec.scale);
    case MatrixKind::band:
      return square(rows, (rows - spec.dense_rows) * std::min(rows, spec.width) + spec.dense_rows * rows);
    case MatrixKind::random: return {rows, cols, random_entries(rows, cols)};
    case MatrixKind::tridiagonal: return {rows, cols, 3 * std::min(rows, cols)};
    case MatrixKind::pentadiagonal: return {rows, cols, 5 * std::min(rows, cols)};
    default: return {rows, cols, 0};
  }
}

bool is_possible_shape(const MatrixSpec& spec, const MatrixShape& shape) {
  // The nearest whole number of copies gives over two thirds of what was asked for, unless the file is empty.
  if (spec.kind == MatrixKind::file)
    return spec.entries == unset || shape.nnz == 0 || shape.nnz >= spec.entries / 3 * 2;
  const MatrixShape expected = estimate_shape(spec);
  if (shape.rows != expected.rows || shape.cols != expected.cols) return false;
  switch (spec.kind) {
    case MatrixKind::mesh: {
      const int64_t slack = expected.nnz / 50 + 1024 * spec.unknowns * spec.unknowns;
      return shape.nnz >= expected.nnz - slack && shape.nnz <= expected.nnz + slack;
    }
    case MatrixKind::rmat: return shape.nnz <= expected.nnz + expected.nnz / 100 + 64;  // Duplicates merge.
    case MatrixKind::band:
    case MatrixKind::tridiagonal:
    case MatrixKind::pentadiagonal: return shape.nnz <= expected.nnz;  // Diagonals are cut off.
    default: return shape.nnz == expected.nnz;
  }
}

MatrixShape repeated_shape(const MatrixSpec& spec, const MatrixShape& block) {
  if (block.nnz == 0) return block;
  const int64_t copies = std::max<int64_t>(1, (spec.entries + block.nnz / 2) / block.nnz);
  if (const int64_t most = INT32_MAX / std::max(block.rows, block.cols); copies > most) {
    throw KeyError("entries",
                   fmt::format("'entries' is {}, but {} copies of {}, which is {} x {} with {} entries, are "
                               "past the limit of {} {}; the most is {} entries",
                               spec.entries, copies, quote(spec.file), block.rows, block.cols, block.nnz,
                               INT32_MAX, block.rows >= block.cols ? "rows" : "columns", most * block.nnz));
  }
  return {copies * block.rows, copies * block.cols, copies * block.nnz};
}

}  // namespace minimove::driver
