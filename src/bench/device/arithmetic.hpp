#pragma once

#include "common/support/text.hpp"

namespace minimove::driver {

/// The ways in which this build's kernels depart from IEEE arithmetic. A kernel tries each, since a flag can
/// reach the compiler unseen: from a wrapper, a variable of its own, or Kokkos.
Names loose_arithmetic();

}  // namespace minimove::driver
