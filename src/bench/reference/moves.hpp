// Plain serial versions of the kernels that only move data. They share no code with the library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace reference {

using std::int64_t;

/// A column-major copy. A vector is a matrix of one row whose leading dimension is its increment.
inline void copy_matrix(int64_t rows, int64_t cols, int64_t size, const std::byte* a, int64_t lda,
                        std::byte* b, int64_t ldb) {
  for (int64_t col = 0; col < cols; ++col)
    std::memcpy(b + col * ldb * size, a + col * lda * size, rows * size);
}

inline void swap(int64_t n, int64_t size, std::byte* x, int64_t incx, std::byte* y, int64_t incy) {
  for (int64_t i = 0; i < n; ++i) {
    std::byte* a = x + (incx >= 0 ? i * incx : (n - 1 - i) * -incx) * size;
    std::byte* b = y + (incy >= 0 ? i * incy : (n - 1 - i) * -incy) * size;
    std::swap_ranges(a, a + size, b);
  }
}

template <class I>
void invert(int64_t n, const I* p, I* q, int64_t base) {
  for (int64_t i = 0; i < n; ++i) q[p[i] - base] = static_cast<I>(i + base);
}

}  // namespace reference
