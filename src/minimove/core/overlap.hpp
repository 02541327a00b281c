#pragma once

#include <cstdint>

namespace minimove::detail {

/// `count` elements from `data` on, a positive increment apart.
struct Elements {
  const void* data;
  std::int64_t count, increment;
};

/// Whether two vectors with elements of `size` bytes have a byte in common. Exact, so that interleaved
/// vectors such as two rows of a matrix are told apart.
bool share_an_element(std::int64_t size, const Elements& x, const Elements& y);

}  // namespace minimove::detail
