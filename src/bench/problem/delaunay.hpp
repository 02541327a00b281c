// The edges of the Delaunay tetrahedra, or triangles, on random points that repeat in every direction.
#pragma once

#include <array>
#include <vector>

#include "bench/problem/random.hpp"
#include "common/matrix/mesh_sizes.hpp"

namespace minimove::driver {

/// An edge to a point of this tile or of one that touches it.
struct TileEdge {
  int32_t point;
  std::array<int8_t, 3> step;  ///< To the point's tile: -1, 0 or 1 along each axis.
};

/// A cube or a square of points, numbered from one corner so that near ones have near numbers. Copies of it
/// fit together into one mesh with no seam. Every edge is listed from both of its ends.
struct DelaunayTile {
  std::vector<int64_t> first;  ///< Where each point's edges start, and where the last one's end.
  std::vector<TileEdge> edges;
};

/// It uses no arithmetic but + - * /, so it is the same on every machine.
DelaunayTile delaunay_tile(int64_t count, int dimensions, const Random& random);

}  // namespace minimove::driver
