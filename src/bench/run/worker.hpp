#pragma once

#include "bench/ranks/control.hpp"
#include "bench/run/collector.hpp"
#include "bench/run/runner.hpp"

namespace minimove::driver {

/// One rank's whole part in a run, from starting Kokkos to the exit status.
int run_rank(const Deck& deck, const RunOptions& options, const Invocation& invocation, Control& control);

}  // namespace minimove::driver
