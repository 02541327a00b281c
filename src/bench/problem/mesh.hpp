// A finite-element mesh: Delaunay tetrahedra, or triangles, on random points that repeat in every direction.
#pragma once

#include <array>
#include <vector>

#include "bench/problem/values.hpp"
#include "common/matrix/sizes.hpp"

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

/// A cube or a square, filled with copies of one Delaunay tile and cut off at its sides. No edge is stored
/// but the tile's, so any node's neighbours can be had without making the rest. Node 0 is at a corner.
class MeshGraph {
 public:
  MeshGraph(int64_t nodes, int dimensions, const Random& random);

  int64_t nodes() const { return degrees_.size(); }
  int degree(int32_t node) const { return degrees_[node]; }

  template <class Visit>
  void for_each_neighbour(int32_t node, const Visit& visit) const {
    const int32_t tile = node / tile_nodes_;
    const int32_t point = node % tile_nodes_;
    const int32_t x = tile % side_, y = tile / side_ % side_, z = tile / side_ / side_;
    const auto inside = [&](int32_t place) { return place >= 0 && place < side_; };
    for (int64_t e = tile_.first[point]; e < tile_.first[point + 1]; ++e) {
      const TileEdge& edge = tile_.edges[e];
      const int32_t to_x = x + edge.step[0], to_y = y + edge.step[1], to_z = z + edge.step[2];
      const int64_t other = int64_t{(to_z * side_ + to_y) * side_ + to_x} * tile_nodes_ + edge.point;
      if (inside(to_x) && inside(to_y) && inside(to_z) && other < nodes()) visit(static_cast<int32_t>(other));
    }
  }

 private:
  int32_t side_;        ///< Tiles along an axis.
  int32_t tile_nodes_;  ///< Rounded up, so the mesh ends before its last tile does.
  DelaunayTile tile_;
  Buffer<uint16_t> degrees_;
};

/// A mesh's matrix: a dense block for each node, and two for each edge. Where the unknowns do not divide the
/// rows, the last node has fewer. It holds the numbering of all nodes.
class MeshRows {
 public:
  MeshRows(const MatrixSpec& spec, int64_t seed);

  int64_t length(int64_t row) const;
  void write(int64_t row, int32_t* out) const;

 private:
  int64_t rows_, unknowns_;
  MeshGraph graph_;
  Buffer<int32_t> order_, places_;
  std::vector<int32_t> beside_last_;  ///< A last node that has fewer unknowns, and its neighbours.
};

}  // namespace minimove::driver
