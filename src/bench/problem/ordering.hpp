// Orders of a graph's nodes. Each lists the node that takes place 0, place 1, and so on.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>

#include "bench/problem/random.hpp"
#include "common/matrix/csr.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {

/// A breadth-first search that takes a whole level at once. A new node goes to the earliest of the nodes that
/// claim it, so any number of threads gives the order of the serial search.
template <class Graph>
class LevelSearch {
 public:
  explicit LevelSearch(const Graph& graph)
      : graph_(graph), order_(graph.nodes()), parents_(new std::atomic<int32_t>[graph.nodes()]) {
    parallel_shares(graph.nodes(), [&](int64_t begin, int64_t end) {
      for (int64_t node = begin; node < end; ++node)
        parents_[node].store(unclaimed, std::memory_order_relaxed);
    });
  }

  Buffer<int32_t> run(const Buffer<int32_t>& roots) && {
    for (int32_t i = 0; placed_ < graph_.nodes(); ++i) {
      const int32_t root = roots.empty() ? i : roots[i];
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

  const Graph& graph_;
  Buffer<int32_t> order_;
  std::unique_ptr<std::atomic<int32_t>[]> parents_;  ///< For each node, its parent's place in the order.
  int64_t placed_ = 0;
};

/// The reverse of a breadth-first search, which takes a node's new neighbours by rising degree, and then by
/// number. It starts each connected part at the first of `roots` that is in it, or else at its lowest node.
template <class Graph>
Buffer<int32_t> reverse_cuthill_mckee(const Graph& graph, const Buffer<int32_t>& roots = {}) {
  Buffer<int32_t> order = LevelSearch<Graph>(graph).run(roots);
  std::reverse(order.begin(), order.end());
  return order;
}

Buffer<int32_t> shuffled_nodes(int64_t nodes, const Random& random);

/// The place of each node.
Buffer<int32_t> places_in(const Buffer<int32_t>& order);

/// A file's matrix, with its rows and columns in the spec's order.
Csr read_matrix_file(const Case& c, const MatrixSpec& spec);

}  // namespace minimove::driver
