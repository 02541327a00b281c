#pragma once

#include <set>

#include "support.hpp"

namespace minimove::test {

/// A host CSR matrix, from 0.
template <class T>
struct TestMatrix {
  int64_t rows, cols;
  std::vector<int64_t> row_ptr{0};
  std::vector<int32_t> col;
  std::vector<T> val;

  /// columns(row) lists a row's columns.
  template <class Columns>
  TestMatrix(int64_t m, int64_t n, const Columns& columns) : rows(m), cols(n) {
    for (int64_t row = 0; row < rows; ++row) {
      for (const int64_t column : columns(row)) col.push_back(static_cast<int32_t>(column));
      row_ptr.push_back(static_cast<int64_t>(col.size()));
    }
    val = Draw(7).numbers<T>(row_ptr.back());
  }

  template <class I>
  static std::vector<I> rebased(std::vector<I> indices, int base) {
    for (I& index : indices) index += base;
    return indices;
  }

  HybMatrix<T> to_hyb(int base = 0, Partition partition = Partition::automatic, int64_t width = 0,
                      const Method& method = {}) const {
    return csr2hyb(Exec(), rows, cols, Descriptor{base}, upload(val), upload(rebased(row_ptr, base)),
                   upload(rebased(col, base)), partition, width, method);
  }

  std::vector<T> times(Operation op, T alpha, const std::vector<T>& x, T beta, std::vector<T> y) const {
    for (T& element : y) element = beta == T(0) ? T(0) : beta * element;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t e = row_ptr[row]; e < row_ptr[row + 1]; ++e) {
        T value = val[e];
        if constexpr (detail::is_complex<T>) {
          if (op == Operation::conjugate_transpose) value.imag(-value.imag());
        }
        y[op == Operation::none ? row : col[e]] += alpha * value * x[op == Operation::none ? col[e] : row];
      }
    }
    return y;
  }
};

/// Rows of the given lengths at random, sorted columns, which may repeat.
template <class T, class Length>
TestMatrix<T> scattered(int64_t rows, int64_t cols, uint64_t seed, const Length& length) {
  Draw draw(seed);
  return {rows, cols, [&](int64_t row) {
            std::vector<int64_t> columns(cols > 0 ? length(row, draw) : 0);
            for (int64_t& column : columns) column = draw.between(0, cols - 1);
            std::sort(columns.begin(), columns.end());
            return columns;
          }};
}

/// A 5-point stencil, with row `dense_row` full.
template <class T>
TestMatrix<T> stencil(int64_t nx, int64_t ny, int64_t dense_row = -1) {
  return {nx * ny, nx * ny, [=](int64_t row) {
            std::vector<int64_t> columns(row == dense_row ? nx * ny : 0);
            std::iota(columns.begin(), columns.end(), 0);
            for (const int64_t step : {-nx, int64_t{-1}, int64_t{0}, int64_t{1}, nx}) {
              const bool wraps = std::abs(step) == 1 && (row + step) / nx != row / nx;
              if (row != dense_row && row + step >= 0 && row + step < nx * ny && !wraps)
                columns.push_back(row + step);
            }
            return columns;
          }};
}

/// Each row is one run of up to `width` columns, and half of them end at the last column.
template <class T>
TestMatrix<T> runs_of_columns(int64_t rows, int64_t width) {
  return {rows, rows + width - 1, [=](int64_t row) {
            std::vector<int64_t> columns(width - row % 3 * (width / 3));
            std::iota(columns.begin(), columns.end(),
                      row % 2 == 0 ? row / 2 : rows - 1 + row % 3 * (width / 3));
            return columns;
          }};
}

/// A graph in which a few columns have half of the entries.
template <class T>
TestMatrix<T> with_hubs(int64_t rows) {
  Draw draw(6);
  return {rows, 9000, [&](int64_t row) {
            std::set<int64_t> columns;
            for (int64_t k = 0; k < row % 7 * 2; ++k)
              columns.insert({draw.between(0, 199) * 43, draw.between(0, 8999)});
            return columns;
          }};
}

/// A ring of nodes, each joined to its 12 nearest, and numbered at random.
template <class T>
TestMatrix<T> unordered_ring(int64_t nodes) {
  const auto number = Draw(9).permutation<int64_t>(nodes, 0);
  std::vector<std::set<int64_t>> rows(nodes);
  for (int64_t node = 0; node < nodes; ++node) {
    for (int64_t step = -6; step <= 6; ++step)
      rows[number[node]].insert(16 * number[(node + nodes + step) % nodes]);
  }
  return {nodes, 16 * nodes, [&](int64_t row) { return rows[row]; }};
}

template <class T, class X, class Y>
void multiply(const Method& method, Operation op, const detail::CoefficientOf<T>& alpha,
              const HybMatrix<T>& a, const X& x, const detail::CoefficientOf<T>& beta, const Y& y) {
  if (!method.tuned()) return hybmv(Exec(), op, alpha, a, x, beta, y);
  const HybPlan<T> plan(Exec(), op, a, method);
  hybmv(Exec(), alpha, plan, x, beta, y);
  Kokkos::fence();
}

template <class T>
T some_number(float re, float im) {
  if constexpr (detail::is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

template <class T>
std::vector<T> not_numbers(int64_t n) {
  return std::vector<T>(n, some_number<T>(NAN, NAN));
}

template <class T>
testing::AssertionResult equal(const Vector<T>& device, const std::vector<T>& expected) {
  const std::vector<T> found = download(device);
  const auto wrong = std::mismatch(found.begin(), found.end(), expected.begin()).first;
  if (wrong == found.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "y[" << wrong - found.begin() << "] is wrong";
}

inline const Operation operations[] = {Operation::none, Operation::transpose, Operation::conjugate_transpose};

}  // namespace minimove::test
