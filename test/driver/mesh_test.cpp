#include <cmath>
#include <numeric>

#include "bench/problem/matrices.hpp"
#include "bench/problem/mesh.hpp"
#include "bench/problem/ordering.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using Row = std::vector<int32_t>;

MatrixSpec mesh_of(int64_t rows, int64_t dimensions = 3, int64_t unknowns = 1,
                   MatrixOrder order = MatrixOrder::rcm) {
  MatrixSpec spec{MatrixKind::mesh};
  spec.rows = rows;
  spec.dimensions = dimensions;
  spec.unknowns = unknowns;
  spec.order = order;
  return spec;
}

Row mesh_row(const Csr& csr, int64_t row) {
  return {csr.col.data() + csr.row_ptr[row], csr.col.data() + csr.row_ptr[row + 1]};
}

/// For each distance from the diagonal up to the greatest, how many entries lie that far above it.
std::vector<int64_t> diagonals_of(const Csr& csr) {
  std::vector<int64_t> counts(csr.rows);
  for (int64_t row = 0; row < csr.rows; ++row) {
    for (const int32_t column : mesh_row(csr, row))
      counts[std::max<int64_t>(0, column - row)] += column > row ? 1 : 0;
  }
  while (!counts.empty() && counts.back() == 0) counts.pop_back();
  return counts;
}

void expect_sound(const MatrixSpec& spec) {
  SCOPED_TRACE(describe(spec));
  const Csr csr = generate_matrix(spec, 1);
  ASSERT_EQ(std::pair(csr.rows, csr.cols), std::pair(spec.rows, spec.rows));
  EXPECT_TRUE(is_possible_shape(spec, {csr.rows, csr.cols, csr.nnz()}));
  const auto has = [&](int64_t row, int64_t column) {
    return std::binary_search(csr.col.data() + csr.row_ptr[row], csr.col.data() + csr.row_ptr[row + 1],
                              column);
  };
  for (int64_t row = 0; row < csr.rows; ++row) {
    const Row columns = mesh_row(csr, row);
    ASSERT_TRUE(has(row, row));
    ASSERT_EQ(std::adjacent_find(columns.begin(), columns.end(), std::greater_equal<>()), columns.end());
    ASSERT_TRUE(columns.front() >= 0 && columns.back() < csr.cols);
    for (const int32_t column : columns) ASSERT_TRUE(has(column, row)) << row << ", " << column;
  }
}

TEST(Mesh, IsSymmetricAndSortedWithItsDiagonalAtAnySize) {
  for (const int64_t dimensions : {2, 3}) {
    for (const MatrixOrder order : {MatrixOrder::rcm, MatrixOrder::random}) {
      for (const int64_t unknowns : {1, 2, 5, 6}) {
        for (const int64_t rows : {0, 1, 2, 3, 4, 7, 13, 31, 64, 301})
          expect_sound(mesh_of(rows, dimensions, unknowns, order));
      }
    }
    expect_sound(mesh_of(65539, dimensions));  // Several tiles, of which the last is cut short.
  }
}

TEST(Mesh, UnknownsMakeEachEntryADenseBlock) {
  const Csr nodes = generate_matrix(mesh_of(200), 1);
  for (const int64_t rows : {600, 598}) {
    const Csr blocks = generate_matrix(mesh_of(rows, 3, 3), 1);
    for (int64_t row = 0; row < rows; ++row) {
      Row expected;
      for (const int32_t node : mesh_row(nodes, row / 3)) {
        for (int32_t column = 3 * node; column < 3 * node + 3 && column < rows; ++column)
          expected.push_back(column);
      }
      ASSERT_EQ(mesh_row(blocks, row), expected) << row;
    }
  }
}

TEST(Mesh, ATileOfTrianglesHasTheEdgesThatEulersFormulaGivesATorus) {
  for (const int64_t points : {100, 5000})
    EXPECT_EQ(static_cast<int64_t>(delaunay_tile(points, 2, {1, Stream::structure}).edges.size()),
              6 * points);
}

TEST(Mesh, ATileOfTetrahedraHasTheDegreesOfDelaunaysOnRandomPoints) {
  const int points = 8000;
  const DelaunayTile tile = delaunay_tile(points, 3, {1, Stream::structure});
  double squares = 0;
  for (int point = 0; point < points; ++point) {
    const int64_t degree = tile.first[point + 1] - tile.first[point];
    ASSERT_TRUE(degree >= 4 && degree <= 36) << degree;
    squares += static_cast<double>(degree * degree) / points;
  }
  const double mean = static_cast<double>(tile.edges.size()) / points;
  EXPECT_NEAR(mean, 2 + 48 * M_PI * M_PI / 35, 0.1);
  EXPECT_NEAR(std::sqrt(squares - mean * mean), 3.33, 0.1);
}

TEST(Mesh, TheOrderIsThatOfASerialReverseCuthillMcKee) {
  for (const int nodes : {3, 9, 70000}) {
    const MeshGraph graph(nodes, 3, {1, Stream::structure});
    Row expected;
    std::vector<bool> seen(nodes);
    const auto add = [&](int32_t node) {
      if (!seen[node]) expected.push_back(node);
      seen[node] = true;
    };
    for (int32_t next = 0, root = 0; next < nodes; ++next) {
      while (next == static_cast<int32_t>(expected.size())) add(root++);
      std::vector<std::pair<int, int32_t>> near;
      graph.for_each_neighbour(expected[next],
                               [&](int32_t node) { near.emplace_back(graph.degree(node), node); });
      std::sort(near.begin(), near.end());
      for (const auto& neighbour : near) add(neighbour.second);
    }
    const Buffer<int32_t> order = reverse_cuthill_mckee(graph);
    EXPECT_TRUE(std::equal(order.begin(), order.end(), expected.rbegin(), expected.rend())) << nodes;
  }
}

TEST(Mesh, TheBandIsAsWideAsACrossSectionAndHasNoFullDiagonal) {
  for (const int64_t dimensions : {2, 3}) {
    for (const int64_t rows : {9000, 72000}) {
      const std::vector<int64_t> diagonals = diagonals_of(generate_matrix(mesh_of(rows, dimensions), 1));
      const double section = std::pow(static_cast<double>(rows), dimensions == 3 ? 2.0 / 3 : 0.5);
      EXPECT_NEAR(static_cast<double>(diagonals.size()) / section, 2.3, 0.5) << rows;
      EXPECT_LT(*std::max_element(diagonals.begin() + 8, diagonals.end()), rows / 6) << rows;
    }
  }
}

TEST(Mesh, ARandomOrderIsTheSameMeshWithNoLocality) {
  const int64_t rows = 4000;
  const auto lengths = [](const Csr& csr) {
    std::vector<int64_t> sorted(csr.rows + 1);
    std::adjacent_difference(csr.row_ptr.begin(), csr.row_ptr.end(), sorted.begin());
    std::sort(sorted.begin(), sorted.end());
    return sorted;
  };
  const Csr shuffled = generate_matrix(mesh_of(rows, 3, 1, MatrixOrder::random), 1);
  EXPECT_EQ(lengths(shuffled), lengths(generate_matrix(mesh_of(rows), 1)));
  const std::vector<int64_t> diagonals = diagonals_of(shuffled);
  double distances = 0;
  for (size_t k = 0; k < diagonals.size(); ++k) distances += static_cast<double>(k * diagonals[k]);
  EXPECT_NEAR(2 * distances / static_cast<double>(shuffled.nnz() - rows), rows / 3.0, rows / 100.0);
}

/// Scores compare between machines and releases only while a seed gives the same mesh.
TEST(Mesh, ASeedFixesIt) {
  const auto fingerprint = [](const MatrixSpec& spec, int64_t seed) {
    uint64_t hash = 0;
    for (const int32_t column : generate_matrix(spec, seed).col) hash = mix(hash + column + 1);
    return hash;
  };
  EXPECT_EQ(fingerprint(mesh_of(70000), 1), 3812739986617439689U);
  EXPECT_EQ(fingerprint(mesh_of(900, 2, 3, MatrixOrder::random), 1), 3115712431201289161U);
  EXPECT_NE(fingerprint(mesh_of(900), 1), fingerprint(mesh_of(900), 2));
}

TEST(Mesh, EntriesSetTheRows) {
  for (const int64_t dimensions : {2, 3}) {
    MatrixSpec spec = mesh_of(unset, dimensions, 3);
    spec.entries = 500000;
    const Csr csr = generate_matrix(spec, 1);
    EXPECT_EQ(csr.rows % 3, 0);
    EXPECT_NEAR(static_cast<double>(csr.nnz()), 500000, 5000);
    EXPECT_TRUE(is_possible_shape(spec, {csr.rows, csr.cols, csr.nnz()}));
    EXPECT_FALSE(is_possible_shape(spec, {csr.rows, csr.cols, csr.nnz() * 11 / 10}));
    EXPECT_FALSE(is_possible_shape(spec, {csr.rows, csr.cols, csr.nnz() * 9 / 10}));
  }
}

TEST(Mesh, ItsEstimateNeverFallsAsItGrows) {
  for (const int64_t dimensions : {2, 3}) {
    int64_t before = 0;
    for (int64_t rows = 0; rows <= INT32_MAX; rows += 1 + rows / 500) {
      const int64_t entries = estimate_shape(mesh_of(rows, dimensions, 5)).nnz;
      ASSERT_GE(entries, before) << rows;
      before = entries;
    }
  }
}

}  // namespace
}  // namespace minimove::driver::test
