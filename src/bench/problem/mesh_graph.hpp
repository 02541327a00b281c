// The nodes and edges of an unstructured mesh.
#pragma once

#include "bench/problem/delaunay.hpp"
#include "common/support/buffer.hpp"

namespace minimove::driver {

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

/// The nodes in reverse Cuthill-McKee order: the reverse of a breadth-first search from the lowest node of
/// each connected part, which takes a node's new neighbours by rising degree, and then by number.
Buffer<int32_t> reverse_cuthill_mckee(const MeshGraph& graph);

}  // namespace minimove::driver
