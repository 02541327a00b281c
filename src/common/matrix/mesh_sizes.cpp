#include "common/matrix/mesh_sizes.hpp"

#include <algorithm>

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

}  // namespace minimove::driver
