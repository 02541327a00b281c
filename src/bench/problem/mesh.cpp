#include <numeric>

#include "bench/problem/mesh.hpp"
#include "bench/problem/ordering.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

constexpr int64_t most_tile_nodes = 65536;

int32_t tiles_along(int64_t nodes, int dimensions) {
  return static_cast<int32_t>(whole_root(std::max<int64_t>(nodes - 1, 0) / most_tile_nodes, dimensions) + 1);
}

int32_t nodes_of_tile(int64_t nodes, int dimensions, int64_t side) {
  const int64_t tiles = side * side * (dimensions == 3 ? side : 1);
  return static_cast<int32_t>((nodes + tiles - 1) / tiles);
}

}  // namespace

MeshGraph::MeshGraph(int64_t nodes, int dimensions, const Random& random)
    : side_(tiles_along(nodes, dimensions)),
      tile_nodes_(nodes_of_tile(nodes, dimensions, side_)),
      tile_(delaunay_tile(tile_nodes_, dimensions, random)),
      degrees_(nodes) {
  parallel_shares(nodes, [&](int64_t begin, int64_t end) {
    for (auto node = static_cast<int32_t>(begin); node < end; ++node) {
      uint16_t count = 0;
      for_each_neighbour(node, [&](int32_t) { ++count; });
      degrees_[node] = count;
    }
  });
}

MeshRows::MeshRows(const MatrixSpec& spec, int64_t seed)
    : rows_(mesh_shape(spec).rows),
      unknowns_(spec.unknowns),
      graph_(nodes_for(rows_, unknowns_), static_cast<int>(spec.dimensions), {seed, Stream::structure}),
      order_(spec.order == MatrixOrder::rcm ? reverse_cuthill_mckee(graph_)
                                            : shuffled_nodes(graph_.nodes(), {seed, Stream::permutation})),
      places_(places_in(order_)) {
  if (rows_ % unknowns_ == 0) return;
  beside_last_ = {order_[graph_.nodes() - 1]};
  graph_.for_each_neighbour(beside_last_[0], [&](int32_t node) { beside_last_.push_back(node); });
}

int64_t MeshRows::length(int64_t row) const {
  const int32_t node = order_[row / unknowns_];
  const int64_t short_blocks = std::count(beside_last_.begin(), beside_last_.end(), node);
  return (graph_.degree(node) + 1) * unknowns_ - short_blocks * (unknowns_ - rows_ % unknowns_);
}

void MeshRows::write(int64_t row, int32_t* out) const {
  thread_local std::vector<int32_t> blocks;
  blocks.assign(1, static_cast<int32_t>(row / unknowns_));
  graph_.for_each_neighbour(order_[blocks[0]], [&](int32_t node) { blocks.push_back(places_[node]); });
  for (const int32_t block : blocks) {
    // For so few, counting the smaller ones is faster than sorting, as it does not branch.
    int32_t rank = 0;
    for (const int32_t other : blocks) rank += other < block ? 1 : 0;
    int32_t* columns = out + rank * unknowns_;
    std::iota(columns, columns + std::min(unknowns_, rows_ - block * unknowns_),
              static_cast<int32_t>(block * unknowns_));
  }
}

}  // namespace minimove::driver
