#pragma once

#include "bench/kernels/peers.hpp"

namespace minimove::driver {

/// What a peer is given.
struct SwapOperands {
  static constexpr const char* kernel = "swap";
  Precision precision;
  int64_t n;
  std::byte* x;
  int64_t incx;
  std::byte* y;
  int64_t incy;
  std::function<double()> moved_bytes;
};

}  // namespace minimove::driver
