#pragma once

#include "bench/run/collector.hpp"

namespace minimove::driver {

/// Throws InputError unless every output of the run can be written, and none would replace another, one of
/// `inputs`, or any other deck, matrix or host list.
void check_outputs(const Deck& deck, const RunOptions& options, const Names& inputs);

}  // namespace minimove::driver
