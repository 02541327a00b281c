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

/// Whether x's element i is y's element j, for some i and j, if y starts `distance` >= 0 elements later.
bool progressions_meet(const Elements& x, const Elements& y, std::int64_t distance) {
  std::int64_t a = x.increment;
  std::int64_t b = y.increment;
  if (distance > (x.count - 1) * a) return false;
  const std::int64_t divisor = std::gcd(a, b);
  if (distance % divisor != 0) return false;
  a /= divisor;
  b /= divisor;
  distance /= divisor;
  // The least j that makes distance + j * b a multiple of a also gives the least i.
  __extension__ using Wide = __int128;
  const Wide j = Wide{(a - distance % a) % a} * modular_inverse(b, a) % a;
  return j < y.count && (distance + j * b) / a < x.count;
}

}  // namespace

bool share_an_element(std::int64_t size, const Elements& x, const Elements& y) {
  const std::int64_t bytes =
      reinterpret_cast<std::intptr_t>(y.data) - reinterpret_cast<std::intptr_t>(x.data);
  if (bytes < 0) return share_an_element(size, y, x);
  return progressions_meet(x, y, bytes / size) ||
         (bytes % size != 0 && progressions_meet(x, y, bytes / size + 1));
}

}  // namespace minimove::detail
