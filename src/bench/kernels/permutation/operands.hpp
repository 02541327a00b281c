#pragma once

#include "bench/kernels/peers.hpp"

namespace minimove::driver {

/// What a peer is given.
struct InversionOperands {
  static constexpr const char* kernel = "inversion";
  Precision precision;
  int64_t n;
  std::byte *p, *q;
  int base;
};

}  // namespace minimove::driver
