#pragma once

#include "driver/device/problem.hpp"
#include "driver/device/sampler.hpp"

namespace minimove::driver {

/// The host's clock around `calls` calls, with the device fenced on both sides.
double time_calls(const Call& call, int64_t calls);

/// Times a call as its case asks: directly or as a graph, with a warm cache or a cold one.
Samples time_case(const Case& c, Problem& problem, const Call& call, int64_t cache_bytes);

}  // namespace minimove::driver
