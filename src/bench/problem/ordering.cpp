#include "bench/problem/ordering.hpp"

#include "bench/problem/values.hpp"
#include "common/matrix/formats.hpp"

namespace minimove::driver {
namespace {

/// With ones for the values that it lacks.
Entries entries_of(const Csr& a, Numbers values) {
  Entries entries{a.rows, a.cols, !values.im.empty()};
  entries.valued = !values.re.empty();
  entries.row = rows_of_entries({}, a.row_ptr, a.nnz(), 0);
  entries.col.resize(a.nnz());
  std::copy(a.col.begin(), a.col.end(), entries.col.begin());
  entries.values = std::move(values);
  entries.values.re.resize(a.nnz());
  if (!entries.valued) std::fill(entries.values.re.begin(), entries.values.re.end(), 1);
  return entries;
}

/// The pattern of a square matrix and its transpose together.
class MatrixGraph {
 public:
  explicit MatrixGraph(const Csr& a) {
    Entries entries = entries_of(a, {});
    entries.symmetry = Symmetry::symmetric;
    edges_ = to_csr(std::move(entries));
  }

  int64_t nodes() const { return edges_.rows; }
  int64_t degree(int32_t node) const { return edges_.row_ptr[node + 1] - edges_.row_ptr[node]; }

  template <class Visit>
  void for_each_neighbour(int32_t node, const Visit& visit) const {
    for (int64_t e = edges_.row_ptr[node]; e < edges_.row_ptr[node + 1]; ++e) visit(edges_.col[e]);
  }

 private:
  Csr edges_;
};

/// A search ends far from where it began, so a second from there has narrower levels.
Buffer<int32_t> banded_order(const MatrixGraph& graph) {
  return reverse_cuthill_mckee(graph, reverse_cuthill_mckee(graph));
}

}  // namespace

Buffer<int32_t> shuffled_nodes(int64_t nodes, const Random& random) {
  Buffer<int32_t> order(nodes);
  const Shuffle shuffle(nodes, random);
  parallel_shares(nodes, [&](int64_t begin, int64_t end) {
    for (int64_t place = begin; place < end; ++place) order[place] = static_cast<int32_t>(shuffle(place));
  });
  return order;
}

Buffer<int32_t> places_in(const Buffer<int32_t>& order) {
  Buffer<int32_t> places(order.size());
  parallel_shares(order.size(), [&](int64_t begin, int64_t end) {
    for (int64_t place = begin; place < end; ++place) places[order[place]] = static_cast<int32_t>(place);
  });
  return places;
}

Csr read_matrix_file(const Case& c, const MatrixSpec& spec) {
  Csr a = to_csr(read_entries(c.path(spec.source())));
  if (spec.order == MatrixOrder::none) return a;
  const Buffer<int32_t> places =
      places_in(spec.order == MatrixOrder::rcm ? banded_order(MatrixGraph(a))
                                               : shuffled_nodes(a.rows, {c.seed, Stream::permutation}));
  Entries entries = entries_of(a, std::move(a.values));
  a = Csr();
  for (int32_t& row : entries.row) row = places[row];
  for (int32_t& col : entries.col) col = places[col];
  return to_csr(std::move(entries));
}

}  // namespace minimove::driver
