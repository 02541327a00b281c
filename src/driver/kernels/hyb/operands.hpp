#pragma once

#include "driver/kernels/hyb/sparse.hpp"
#include "driver/kernels/peers.hpp"

namespace minimove::driver {

/// What a peer is given.
struct SpmvOperands {
  static constexpr const char* kernel = "SpMV";
  Precision precision;
  Trans trans;
  std::complex<double> alpha, beta;
  const HostMatrix& a;
  std::byte *x, *y;
  double vector_bytes;
};

}  // namespace minimove::driver
