// The ways in which a device vector reaches another rank's.
#pragma once

#include "bench/device/problem.hpp"
#include "bench/device/team.hpp"

namespace minimove::driver {

struct ExchangeOperands {
  Team& team;
  const size_t& partner;  ///< Read at each call.
  Precision precision;
  int64_t n;
  const Array &x, &y;
  int64_t incx, incy;
};

/// Packs, copies to the host, sends, copies to the device and unpacks, each in turn.
Implementation baseline_exchange(const ExchangeOperands& operands);

/// In chunks, so that one is sent while others are packed and unpacked. If it is `direct`, MPI is given
/// device memory, and otherwise pinned memory that the library's transfers fill and empty.
Implementation tuned_exchange(const ExchangeOperands& operands, Contender variant, bool direct);

}  // namespace minimove::driver
