#include "driver/reference/moves.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace reference {

void copy_matrix(int64_t rows, int64_t cols, int64_t size, const std::byte* a, int64_t lda, std::byte* b,
                 int64_t ldb) {
  for (int64_t col = 0; col < cols; ++col)
    std::memcpy(b + col * ldb * size, a + col * lda * size, rows * size);
}

void swap(int64_t n, int64_t size, std::byte* x, int64_t incx, std::byte* y, int64_t incy) {
  for (int64_t i = 0; i < n; ++i) {
    std::byte* a = x + (incx >= 0 ? i * incx : (n - 1 - i) * -incx) * size;
    std::byte* b = y + (incy >= 0 ? i * incy : (n - 1 - i) * -incy) * size;
    std::swap_ranges(a, a + size, b);
  }
}

std::optional<BadEntry> first_bad_entry(int64_t n, const double* p, int64_t base) {
  std::vector<bool> seen(n);
  for (int64_t i = 0; i < n; ++i) {
    if (p[i] != std::floor(p[i]) || std::abs(p[i]) > 1e18) return BadEntry{i, "is not a whole number"};
    const auto value = static_cast<int64_t>(p[i]);
    if (value < base || value >= n + base) {
      return BadEntry{i, "is " + std::to_string(value) + ", outside " + std::to_string(base) + " to " +
                             std::to_string(n - 1 + base)};
    }
    if (seen[value - base]) return BadEntry{i, "repeats the value " + std::to_string(value)};
    seen[value - base] = true;
  }
  return std::nullopt;
}

}  // namespace reference
