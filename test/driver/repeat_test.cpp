#include "bench/problem/matrices.hpp"

#include "common/matrix/entries.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

MatrixSpec repeated_to(int64_t entries) {
  MatrixSpec spec{MatrixKind::file, "a.mtx"};
  spec.entries = entries;
  return spec;
}

Entries entries_of(const std::string& text) {
  return read_entries(Scratch().write("a.mtx", "%%MatrixMarket matrix coordinate " + text));
}

TEST(Repeat, TakesTheNearestWholeNumberOfCopiesAndAtLeastOne) {
  for (const auto& [entries, copies] : {std::pair{0, 1}, {4, 1}, {14, 1}, {15, 2}, {24, 2}, {1000, 100}}) {
    const MatrixShape shape = repeated_shape(repeated_to(entries), {3, 7, 10});
    EXPECT_EQ((std::vector<int64_t>{shape.rows, shape.cols, shape.nnz}),
              (std::vector<int64_t>{3 * copies, 7 * copies, 10 * copies}));
  }
  EXPECT_EQ(repeated_shape(repeated_to(1000), {3, 7, 0}).rows, 3);
}

TEST(Repeat, GoesUpToTheLimitOfRowsAndOfColumns) {
  EXPECT_EQ(repeated_shape(repeated_to(INT32_MAX), {1, 1, 1}).rows, INT32_MAX);
  EXPECT_EQ(repeated_shape(repeated_to(int64_t{1} << 34), {16, 16, 256}).nnz, int64_t{1} << 34);
  const MatrixSpec spec = repeated_to(int64_t{1} << 30);
  EXPECT_TRUE(fails_with(
      [&] {
        repeated_shape(spec, {2, 1, 1});
      },
      "2147483647 rows; the most is 1073741823"));
  EXPECT_TRUE(fails_with([&] { repeated_shape(spec, {1, 2, 1}); }, "2147483647 columns"));
}

TEST(Repeat, ShiftsEachCopyAlongTheDiagonalAndKeepsNoValues) {
  for (const int64_t copies : {1, 2, 40001}) {
    const Csr csr = repeated_pattern(
        repeated_to(3 * copies), to_csr(entries_of("complex general\n3 5 3\n1 5 1 2\n1 2 3 4\n3 1 5 6\n")));
    std::vector<int64_t> row_ptr{0}, col;
    for (int64_t k = 0; k < copies; ++k) {
      row_ptr.insert(row_ptr.end(), {3 * k + 2, 3 * k + 2, 3 * k + 3});
      col.insert(col.end(), {5 * k + 1, 5 * k + 4, 5 * k});
    }
    EXPECT_EQ(std::pair(csr.rows, csr.cols), std::pair(3 * copies, 5 * copies));
    EXPECT_EQ(std::vector<int64_t>(csr.row_ptr.begin(), csr.row_ptr.end()), row_ptr);
    EXPECT_EQ(std::vector<int64_t>(csr.col.begin(), csr.col.end()), col);
    EXPECT_TRUE(csr.values.re.empty() && csr.values.im.empty());
  }
}

TEST(Repeat, CountsAFilesEntriesMirroredAndWithoutDuplicates) {
  EXPECT_EQ(entries_of("pattern symmetric\n3 3 4\n1 1\n3 1\n3 1\n3 2\n").distinct(), 5);
  EXPECT_EQ(entries_of("pattern general\n2147483647 2147483647 2\n2147483647 1\n1 2147483647\n").distinct(),
            2);
}

}  // namespace
}  // namespace minimove::driver::test
