#include <cmath>
#include <set>

#include "bench/problem/matrices.hpp"
#include "bench/problem/values.hpp"
#include "bench/reference/moves.hpp"
#include "bench/reference/sparse.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

MatrixSpec spec_of(MatrixKind kind) {
  MatrixSpec spec{kind};
  spec.grid = spec.dimx = 5;
  spec.dimy = spec.dimz = 3;
  spec.rows = 300;
  spec.cols = kind == MatrixKind::band ? unset : 170;
  spec.scale = 12;
  spec.dense_rows = 4;
  return spec;
}

std::vector<int32_t> row_of(const Csr& csr, int64_t row) {
  return {csr.col.data() + csr.row_ptr[row], csr.col.data() + csr.row_ptr[row + 1]};
}

TEST(Matrices, EveryKindHasItsSizesAndStrictlyRisingColumns) {
  for (int kind = 1; kind <= static_cast<int>(MatrixKind::zero); ++kind) {
    const MatrixSpec spec = spec_of(static_cast<MatrixKind>(kind));
    SCOPED_TRACE(name_of(spec.kind));
    const Csr csr = generate_matrix(spec, 1);
    const MatrixShape shape = estimate_shape(spec);
    EXPECT_EQ(std::pair(csr.rows, csr.cols), std::pair(shape.rows, shape.cols));
    EXPECT_LE(csr.nnz(), shape.nnz);
    EXPECT_GE(csr.nnz(), shape.nnz * 3 / 4);
    for (int64_t row = 0; row < csr.rows; ++row) {
      const std::vector<int32_t> columns = row_of(csr, row);
      ASSERT_EQ(std::adjacent_find(columns.begin(), columns.end(), std::greater_equal<>()), columns.end());
      ASSERT_TRUE(columns.empty() || (columns.front() >= 0 && columns.back() < csr.cols));
    }
  }
}

TEST(Matrices, AnyRangeOfRowsIsThatOfTheWhole) {
  for (int kind = 1; kind <= static_cast<int>(MatrixKind::mesh); ++kind) {
    MatrixSpec spec = spec_of(static_cast<MatrixKind>(kind));
    spec.unknowns = 3;
    if (spec.kind == MatrixKind::mesh) spec.rows = 301;
    SCOPED_TRACE(name_of(spec.kind));
    const Csr whole = generate_matrix(spec, 1);
    const RowMaker make = generator_of(spec, 1);
    const int64_t n = whole.rows;
    for (const auto& [begin, end] :
         {std::pair<int64_t, int64_t>{0, 7}, {4, 4}, {5, n - 2}, {n - 1, n}, {n, n}}) {
      const Csr part = make({begin, end, whole.row_ptr[begin]});
      ASSERT_EQ(std::pair(part.rows, part.cols), std::pair(end - begin, whole.cols));
      for (int64_t row = begin; row < end; ++row) ASSERT_EQ(row_of(part, row - begin), row_of(whole, row));
      if (whole.values.re.empty()) continue;
      EXPECT_TRUE(std::equal(part.values.re.begin(), part.values.re.end(),
                             whole.values.re.begin() + whole.row_ptr[begin],
                             whole.values.re.begin() + whole.row_ptr[end]));
    }
  }
}

TEST(Matrices, StencilsTouchTheirNeighbours) {
  using Row = std::vector<int32_t>;
  EXPECT_EQ(row_of(generate_matrix(spec_of(MatrixKind::stencil5), 1), 5), (Row{0, 5, 6, 10}));
  EXPECT_EQ(row_of(generate_matrix(spec_of(MatrixKind::stencil7), 1), 31), (Row{6, 26, 30, 31, 32, 36, 56}));
  EXPECT_EQ(row_of(generate_matrix(spec_of(MatrixKind::stencil27), 1), 0), (Row{0, 1, 5, 6, 25, 26, 30, 31}));
  const Csr laplace = generate_matrix(spec_of(MatrixKind::laplace_2d), 1);
  EXPECT_EQ(std::vector<double>(laplace.values.re.data(), laplace.values.re.data() + 4),
            (std::vector<double>{8, -1, -1, -1}));
}

TEST(Matrices, ABandHasExactlyItsDenseRows) {
  const Csr csr = generate_matrix(spec_of(MatrixKind::band), 1);
  int dense = 0;
  for (int64_t row = 0; row < csr.rows; ++row) dense += row_of(csr, row).size() == 300 ? 1 : 0;
  EXPECT_EQ(dense, 4);
  EXPECT_EQ(row_of(csr, 100).size(), 15U);
}

TEST(Matrices, RmatFillsItsQuadrantsByTheirWeights) {
  MatrixSpec spec = spec_of(MatrixKind::rmat);
  spec.scale = 18;
  spec.per_row = 1;  // So sparse that few edges merge.
  const Csr csr = generate_matrix(spec, 1);
  double shares[4] = {};
  for (int64_t row = 0; row < csr.rows; ++row) {
    for (const int32_t column : row_of(csr, row))
      shares[2 * (row >> 17) + (column >> 17)] += 1.0 / static_cast<double>(csr.nnz());
  }
  const double weights[] = {.57, .19, .19, .05};
  for (int quadrant = 0; quadrant < 4; ++quadrant) EXPECT_NEAR(shares[quadrant], weights[quadrant], 0.01);
}

std::vector<double> entries_of(Pattern pattern, int64_t n, int64_t seed = 1) {
  const Bytes bytes = materialise(permutation(pattern, Precision::i64, n, 1, seed), n, 8);
  return {reinterpret_cast<const int64_t*>(bytes.data()), reinterpret_cast<const int64_t*>(bytes.data()) + n};
}

TEST(Permutations, EveryPatternIsAPermutationAtAnySize) {
  for (int pattern = 0; pattern <= static_cast<int>(Pattern::bit_reverse); ++pattern) {
    for (const int64_t n : {0, 1, 2, 3, 64, 1000, 70001}) {
      EXPECT_FALSE(first_bad_entry(n, entries_of(static_cast<Pattern>(pattern), n).data(), 1))
          << pattern << ", n " << n;
    }
  }
  EXPECT_EQ(entries_of(Pattern::bit_reverse, 8), (std::vector<double>{1, 5, 3, 7, 2, 6, 4, 8}));
  EXPECT_EQ(entries_of(Pattern::reverse, 3), (std::vector<double>{3, 2, 1}));
}

TEST(Permutations, TheRandomOneHasNoLocality) {
  const int64_t n = 100000;
  const std::vector<double> p = entries_of(Pattern::random, n);
  for (const int64_t lag : {1, 2, 256, 1024}) {
    double distance = 0;
    for (int64_t i = lag; i < n; ++i) distance += std::abs(p[i] - p[i - lag]) / static_cast<double>(n - lag);
    EXPECT_NEAR(distance, n / 3.0, n / 100.0) << "lag " << lag;
  }
  EXPECT_NE(p, entries_of(Pattern::random, n, 2));
}

TEST(Permutations, NearIdentityIsTwentySwapsAndNotItsOwnInverse) {
  const std::vector<double> p = entries_of(Pattern::near_identity, 50000);
  int moved = 0;
  int self_inverse = 0;
  for (size_t i = 0; i < p.size(); ++i) {
    moved += p[i] != static_cast<double>(i + 1) ? 1 : 0;
    self_inverse += p[static_cast<size_t>(p[i]) - 1] == static_cast<double>(i + 1) ? 1 : 0;
  }
  EXPECT_EQ(moved, 21);
  EXPECT_EQ(self_inverse, 50000 - 21);
}

TEST(Values, AnyRangeOfAFillGivesTheSameBytes) {
  const Fill fill = random_bits(3, 1, Stream::x);
  const Bytes whole = materialise(fill, 100, 3);
  std::byte part[21];
  fill(part, 11, 7);
  EXPECT_TRUE(std::equal(part, part + 21, whole.data() + 33));
}

TEST(Values, MovedDataHoldsNansOfManyPayloads) {
  const Bytes bytes = materialise(random_bits(8, 1, Stream::x), 1000, 8);
  std::set<uint64_t> payloads;
  for (int64_t i = 0; i < 1000; ++i) {
    if (std::isnan(element(Precision::f64_r, bytes.data(), i).real()))
      payloads.insert(reinterpret_cast<const uint64_t*>(bytes.data())[i]);
  }
  EXPECT_GT(payloads.size(), 30U);
}

TEST(Reference, TheBoundFollowsTheRowAndNanPassesOnlyWhereItIsExpected) {
  const int64_t row_ptr[] = {0, 2};
  const int32_t col[] = {0, 1};
  const float val[] = {3, -4}, x[] = {2, 1}, y[] = {-10};
  const reference::Expected expected = reference::spmv('N', 2, {1, 2, row_ptr, col}, val, x, 0.5, y)[0];
  EXPECT_EQ(expected.value, -1.0);
  EXPECT_DOUBLE_EQ(expected.bound, (2 + 4) * 0x1p-23 * (2 * 10 + 5));
  EXPECT_TRUE(reference::within_bound(expected, -1 + 1e-5, false));
  EXPECT_FALSE(reference::within_bound(expected, -1 + 2e-5, false));
  EXPECT_FALSE(reference::within_bound(expected, NAN, false));
  EXPECT_TRUE(reference::within_bound({NAN, NAN}, NAN, false));
  EXPECT_FALSE(reference::within_bound({NAN, NAN}, 1, false));
  EXPECT_FALSE(reference::within_bound({INFINITY, INFINITY}, -INFINITY, false));
  EXPECT_TRUE(reference::within_upstream_tolerance(100, 100.39, true, 1));
  EXPECT_FALSE(reference::within_upstream_tolerance(100, 100.41, true, 1));
}

}  // namespace
}  // namespace minimove::driver::test
