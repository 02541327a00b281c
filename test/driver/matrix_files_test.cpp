#include <zlib.h>

#include <cmath>
#include <sstream>

#include "bench/reference/sparse.hpp"
#include "common/matrix/entries.hpp"
#include "common/support/numbers.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using Complex = std::complex<double>;
using Dense = std::vector<std::vector<Complex>>;

const char* const shared_data = std::getenv("MINIMOVE_SHARED_DATA");  // ctest sets it.
const std::string public_matrices =
    fmt::format("{}/matrices/", shared_data != nullptr ? shared_data : "../shared/data");

Dense dense_of(const std::string& path) {
  const Csr csr = to_csr(read_entries(path));
  Dense dense(csr.rows, std::vector<Complex>(csr.cols));
  for (int64_t row = 0; row < csr.rows; ++row) {
    for (int64_t e = csr.row_ptr[row]; e < csr.row_ptr[row + 1]; ++e)
      dense[row][csr.col[e]] = {csr.values.re[e], csr.values.im.empty() ? 0 : csr.values.im[e]};
  }
  return dense;
}

Dense market(const std::string& text) {
  return dense_of(Scratch().write("a.mtx", "%%MatrixMarket matrix " + text));
}

/// A x, or the plain transpose's, with x[j] = 1 + j mod 7.
template <class T>
std::vector<reference::Expected> standard_product(const Csr& csr, char trans) {
  const Precision precision = std::is_same_v<T, double> ? Precision::f64_r : Precision::f64_c;
  const Bytes values = materialise(converted(precision, csr.values), csr.nnz(), sizeof(T));
  std::vector<T> x(std::max(csr.rows, csr.cols));
  for (size_t j = 0; j < x.size(); ++j) x[j] = static_cast<double>(1 + j % 7);
  return reference::spmv(trans, 1, {csr.rows, csr.cols, csr.row_ptr.data(), csr.col.data()},
                         reinterpret_cast<const T*>(values.data()), x.data(), 0, x.data());
}

void expect_close(double found, const std::string& text, double tolerance) {
  const double expected = parse_real(text);
  if (std::isfinite(expected)) {
    EXPECT_NEAR(found, expected, tolerance);
  } else {
    EXPECT_TRUE(std::isnan(expected) ? std::isnan(found) : found == expected) << found;
  }
}

TEST(MatrixFiles, EveryPublicMatrixMatchesScipy) {
  std::ifstream table(public_matrices + "expected.csv");
  if (!table) GTEST_SKIP() << public_matrices << " is absent";
  int files = 0;
  std::string line;
  for (std::getline(table, line); std::getline(table, line); ++files) {
    Names cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    SCOPED_TRACE(cells[0]);
    const Csr csr = to_csr(read_entries(public_matrices + cells[0]));
    ASSERT_EQ(fmt::format("{},{},{}", csr.rows, csr.cols, csr.nnz()),
              fmt::format("{},{},{}", cells[1], cells[2], cells[3]));
    for (const char trans : {'N', 'T'}) {
      long double squares = 0;
      Complex sum = 0;
      for (const auto& y : cells[4] == "complex" ? standard_product<Complex>(csr, trans)
                                                 : standard_product<double>(csr, trans)) {
        squares += std::norm(y.value);
        sum += y.value;
      }
      const auto norm = static_cast<double>(std::sqrt(squares));
      expect_close(norm, cells[trans == 'N' ? 5 : 8], 1e-12 * norm);
      if (trans == 'T') continue;
      expect_close(sum.real(), cells[6], 1e-12 * std::sqrt(csr.rows) * norm);
      expect_close(sum.imag(), cells[7], 1e-12 * std::sqrt(csr.rows) * norm);
    }
  }
  EXPECT_EQ(files, 25);
}

TEST(MatrixFiles, EveryInvalidPublicMatrixIsRefusedAtItsLine) {
  if (!std::filesystem::exists(public_matrices)) GTEST_SKIP() << public_matrices << " is absent";
  const std::pair<std::string, std::string> refusals[] = {
      {"bad_symmetric_rectangular.mtx", ":2: a matrix with a symmetry must be square"},
      {"invalid_indices_out_of_range_1.mtx", ":5: the row index is 5000"},
      {"invalid_indices_out_of_range_4.mtx", ":6: the column index is 0"},
      {"invalid_matrix_coord_too_long.mtx", ":7: more entries than the 3"},
      {"invalid_truncated_line_1.mtx", ":5: the line ends before its value"}};
  for (const auto& refusal : refusals) {
    EXPECT_TRUE(fails_with([&] { read_entries(public_matrices + "invalid/" + refusal.first); },
                           refusal.first + refusal.second));
  }
}

TEST(MatrixFiles, EachSymmetryMirrorsInBothFormats) {
  const Complex z(2, 3);
  EXPECT_EQ(market("coordinate complex symmetric\n2 2 1\n2 1 2 3\n"), (Dense{{0, z}, {z, 0}}));
  EXPECT_EQ(market("coordinate complex hermitian\n2 2 1\n2 1 2 3\n"), (Dense{{0, conj(z)}, {z, 0}}));
  EXPECT_EQ(market("coordinate complex skew-symmetric\n2 2 1\n2 1 2 3\n"), (Dense{{0, -z}, {z, 0}}));
  EXPECT_EQ(market("coordinate pattern symmetric\n2 2 2\n1 2\n2 2\n"), (Dense{{0, 1}, {1, 1}}));
  EXPECT_EQ(market("array integer symmetric\n2 2\n1\n2\n3\n"), (Dense{{1, 2}, {2, 3}}));
  EXPECT_EQ(market("array real skew-symmetric\n3 3\n1\n2\n3\n"), (Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST(MatrixFiles, AFileAsPeopleSaveItReadsAsTheCleanOne) {
  const Dense clean{{1500, 0}, {-0.25, 7}};
  const Scratch scratch;
  const std::string untidy =
      "\xEF\xBB\xBF\r\n%%MATRIXMARKET Matrix COORDINATE Real General\r\n\r\n2\t2\t4\r\n2 2 3\r\n 1\t1  "
      "1.5D+3\r\n02 1 \"-.25\" % note\r\n2 2 +4";
  EXPECT_EQ(dense_of(scratch.write("caf\xC3\xA9 au lait.mtx", untidy)), clean);
  const std::string zipped = scratch.path() + "/a.mtx.gz";
  gzFile file = gzopen(zipped.c_str(), "wb");
  gzputs(file, untidy.c_str());
  gzclose(file);
  EXPECT_EQ(dense_of(zipped), clean);
  std::filesystem::resize_file(zipped, std::filesystem::file_size(zipped) - 12);
  EXPECT_TRUE(fails_with([&] { read_entries(zipped); }, "cut short"));
}

TEST(MatrixFiles, WhatCannotBeReadSafelyIsRefused) {
  const std::pair<const char*, const char*> refusals[] = {
      {"coordinate real general\n2 2 1\n1 1 1,5\n", ":3: the value '1,5' has a comma"},
      {"coordinate real general\n2 2 1\n1 1 1 2\n", ":3: the line has an extra field"},
      {"coordinate integer general\n2 2 1\n1 1 1.5\n", "not a whole number"},
      {"coordinate real general\n2 2 9000000000000000000\n1 1 1\n",
       "ends after 1 of the 9000000000000000000"},
      {"array real general\n2000000000 2000000000\n1\n", "ends after 1 of the"},
      {"coordinate real general\n3000000000 1 0\n", "past the limit"},
      {"coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", ":4: entry (2, 1) is listed in both triangles"},
      {"coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "zeros on its diagonal"},
      {"coordinate real symetric\n", ":1: unknown symmetry 'symetric'; did you mean 'symmetric'"}};
  for (const auto& refusal : refusals)
    EXPECT_TRUE(fails_with([&] { market(refusal.first); }, refusal.second));
}

TEST(MatrixFiles, ASavedVectorReadsBackBitForBit) {
  const Scratch scratch;
  const std::vector<float> saved{0.1F, -0.0F, 1e-45F, 3.4e38F, INFINITY};
  write_matrix_market(scratch.path() + "/v.mtx", Precision::f32_r,
                      reinterpret_cast<const std::byte*>(saved.data()), 5);
  const Numbers read = to_vector(read_entries(scratch.path() + "/v.mtx"));
  EXPECT_EQ(std::vector<double>(read.re.begin(), read.re.end()),
            std::vector<double>(saved.begin(), saved.end()));
  EXPECT_TRUE(std::signbit(read.re[1]));
}

TEST(MatrixFiles, TheBinaryFormatIsRealOrComplexByItsLength) {
  const auto binary = [](std::vector<int32_t> integers, std::vector<double> values) {
    return dense_of(Scratch().write(
        "a.csr", "#rocALUTION binary csr file\n" +
                     std::string(reinterpret_cast<char*>(integers.data()), 4 * integers.size()) +
                     std::string(reinterpret_cast<char*>(values.data()), 8 * values.size())));
  };
  EXPECT_EQ(binary({1, 2, 2, 2, 0, 1, 2, 1, 0}, {5, 6}), (Dense{{0, 5}, {6, 0}}));
  EXPECT_EQ(binary({1, 1, 2, 1, 0, 1, 1}, {5, 6}), (Dense{{0, {5, 6}}}));
  EXPECT_TRUE(fails_with([&] { binary({1, 2, 2, 2, 0, 1, 2, 1, 2}, {5, 6}); }, "entry 1 has column 2"));
  EXPECT_TRUE(fails_with([&] { binary({1, 2, 2, 2, 0, 1, 2, 1, 0}, {5}); }, "neither one nor two doubles"));
  EXPECT_TRUE(fails_with([&] { binary({1, 2000000000, 2, 2, 0}, {1}); }, "of its 2000000001 row pointers"));
}

}  // namespace
}  // namespace minimove::driver::test
