#pragma once

#include <cstdint>

namespace minimove::detail {

/// Whether two vectors of n elements of `size` bytes, with positive increments, have a byte in common.
/// Exact, so that interleaved vectors such as two rows of a matrix can be swapped.
bool share_an_element(std::int64_t n, std::int64_t size, const void* x, std::int64_t incx, const void* y,
                      std::int64_t incy);

}  // namespace minimove::detail
