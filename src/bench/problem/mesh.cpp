#include <atomic>
#include <numeric>

#include "bench/problem/mesh.hpp"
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

/// A breadth-first search that takes a whole level at once. A new node goes to the earliest of the nodes that
/// claim it, so any number of threads gives the order of the serial search.
class Search {
 public:
  explicit Search(const MeshGraph& graph)
      : graph_(graph), order_(graph.nodes()), parents_(new std::atomic<int32_t>[graph.nodes()]) {
    parallel_shares(graph.nodes(), [&](int64_t begin, int64_t end) {
      for (int64_t node = begin; node < end; ++node)
        parents_[node].store(unclaimed, std::memory_order_relaxed);
    });
  }

  Buffer<int32_t> run() && {
    for (int32_t root = 0; placed_ < graph_.nodes(); ++root) {
      if (parent_of(root) != unclaimed) continue;
      claim(root, -1);
      int64_t level = placed_;
      order_[placed_++] = root;
      while (level < placed_) add_children(std::exchange(level, placed_));
    }
    return std::move(order_);
  }

 private:
  static constexpr int32_t unclaimed = INT32_MAX;
  static constexpr int64_t grain = 512;
  struct Claim {
    int32_t node, parent;
  };

  int32_t parent_of(int32_t node) const { return parents_[node].load(std::memory_order_relaxed); }

  /// Whether no earlier parent has the node yet. A node that has its place has an earlier one.
  bool claim(int32_t node, int32_t parent) {
    for (int32_t held = parent_of(node); parent < held;) {
      if (parents_[node].compare_exchange_weak(held, parent, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  std::vector<Claim> claims_of(int64_t begin, int64_t end) {
    const auto before = [&](const Claim& a, const Claim& b) {
      return std::pair(graph_.degree(a.node), a.node) < std::pair(graph_.degree(b.node), b.node);
    };
    std::vector<Claim> claims;
    for (auto parent = static_cast<int32_t>(begin); parent < end; ++parent) {
      const auto first = static_cast<std::ptrdiff_t>(claims.size());
      graph_.for_each_neighbour(order_[parent], [&](int32_t node) {
        if (claim(node, parent)) claims.push_back({node, parent});
      });
      std::sort(claims.begin() + first, claims.end(), before);
    }
    return claims;
  }

  /// Of the nodes from place `level` on.
  void add_children(int64_t level) {
    std::vector<std::vector<Claim>> pieces((placed_ - level + grain - 1) / grain);
    parallel_pieces(placed_ - level, grain, [&](int64_t begin, int64_t end) {
      pieces[begin / grain] = claims_of(level + begin, level + end);
    });
    for (const std::vector<Claim>& piece : pieces) {
      for (const Claim& made : piece) {
        if (parent_of(made.node) == made.parent) order_[placed_++] = made.node;
      }
    }
  }

  const MeshGraph& graph_;
  Buffer<int32_t> order_;
  std::unique_ptr<std::atomic<int32_t>[]> parents_;  ///< For each node, its parent's place in the order.
  int64_t placed_ = 0;
};

Buffer<int32_t> shuffled_nodes(int64_t nodes, const Random& random) {
  Buffer<int32_t> order(nodes);
  const Shuffle shuffle(nodes, random);
  parallel_shares(nodes, [&](int64_t begin, int64_t end) {
    for (int64_t place = begin; place < end; ++place) order[place] = static_cast<int32_t>(shuffle(place));
  });
  return order;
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

Buffer<int32_t> reverse_cuthill_mckee(const MeshGraph& graph) {
  Buffer<int32_t> order = Search(graph).run();
  std::reverse(order.begin(), order.end());
  return order;
}

MeshRows::MeshRows(const MatrixSpec& spec, int64_t seed)
    : rows_(mesh_shape(spec).rows),
      unknowns_(spec.unknowns),
      graph_(nodes_for(rows_, unknowns_), static_cast<int>(spec.dimensions), {seed, Stream::structure}),
      order_(spec.order == MeshOrder::rcm ? reverse_cuthill_mckee(graph_)
                                          : shuffled_nodes(graph_.nodes(), {seed, Stream::permutation})),
      places_(graph_.nodes()) {
  parallel_shares(graph_.nodes(), [&](int64_t begin, int64_t end) {
    for (int64_t place = begin; place < end; ++place) places_[order_[place]] = static_cast<int32_t>(place);
  });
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
