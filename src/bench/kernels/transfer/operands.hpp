#pragma once

#include "bench/kernels/peers.hpp"

namespace minimove::driver {

/// One copy across the link. A vector is a matrix of one row, whose leading dimensions are its increments.
struct TransferLeg {
  bool to_device, blocking, matrix;
  int64_t rows, cols, elem_size;
  Output from, to;
  int64_t from_leading, to_leading;
  bool second_stream = false;
};

/// What a peer is given.
struct TransferOperands {
  static constexpr const char* kernel = "transfers";
  std::vector<TransferLeg> legs;
};

}  // namespace minimove::driver
