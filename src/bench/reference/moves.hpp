// Plain serial versions of the kernels that only move data. They share no code with the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace reference {

using std::int64_t;

/// A column-major copy. A vector is a matrix of one row whose leading dimension is its increment.
void copy_matrix(int64_t rows, int64_t cols, int64_t size, const std::byte* a, int64_t lda, std::byte* b,
                 int64_t ldb);

void swap(int64_t n, int64_t size, std::byte* x, int64_t incx, std::byte* y, int64_t incy);

template <class I>
void invert(int64_t n, const I* p, I* q, int64_t base) {
  for (int64_t i = 0; i < n; ++i) q[p[i] - base] = static_cast<I>(i + base);
}

}  // namespace reference
