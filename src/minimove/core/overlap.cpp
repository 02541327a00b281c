#include "minimove/core/overlap.hpp"

#include <numeric>
#include <utility>

namespace minimove::detail {
namespace {

/// The inverse of a modulo m, for coprime a and m, by Euclid's algorithm.
std::int64_t modular_inverse(std::int64_t a, std::int64_t m) {
  std::int64_t factor = 1;
  std::int64_t next_factor = 0;
  for (std::int64_t rest = a % m, next_rest = m; next_rest != 0;) {
    const std::int64_t quotient = rest / next_rest;
    rest = std::exchange(next_rest, rest - quotient * next_rest);
    factor = std::exchange(next_factor, factor - quotient * next_factor);
  }
  return (factor % m + m) % m;
}

/// Whether i * a == distance + j * b for some i and j in [0, n), with distance >= 0.
bool progressions_meet(std::int64_t n, std::int64_t a, std::int64_t b, std::int64_t distance) {
  if (distance > (n - 1) * a) return false;
  const std::int64_t divisor = std::gcd(a, b);
  if (distance % divisor != 0) return false;
  a /= divisor;
  b /= divisor;
  distance /= divisor;
  // The least j that makes distance + j * b a multiple of a also gives the least i.
  __extension__ using Wide = __int128;
  const Wide j = Wide{(a - distance % a) % a} * modular_inverse(b, a) % a;
  return j < n && (distance + j * b) / a < n;
}

}  // namespace

bool share_an_element(std::int64_t n, std::int64_t size, const void* x, std::int64_t incx, const void* y,
                      std::int64_t incy) {
  const std::int64_t bytes = reinterpret_cast<std::intptr_t>(y) - reinterpret_cast<std::intptr_t>(x);
  if (bytes < 0) return share_an_element(n, size, y, incy, x, incx);
  return progressions_meet(n, incx, incy, bytes / size) ||
         (bytes % size != 0 && progressions_meet(n, incx, incy, bytes / size + 1));
}

}  // namespace minimove::detail
