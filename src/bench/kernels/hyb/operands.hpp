#pragma once

#include "bench/device/team.hpp"
#include "bench/kernels/hyb/sparse.hpp"
#include "bench/kernels/peers.hpp"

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

/// The same for a distributed product. `a` has this rank's rows of op(A), and x its own part first.
struct SharedSpmvOperands {
  static constexpr const char* kernel = "distributed SpMV";
  Team& team;
  Precision precision;
  std::complex<double> alpha, beta;
  const HostMatrix& a;
  std::byte *x, *y;
  double vector_bytes;  ///< The mean over the ranks.
};

}  // namespace minimove::driver
