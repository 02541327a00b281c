// How many calls to time, and how to batch them. It knows no clock and no device.
#pragma once

#include <functional>
#include <vector>

#include "driver/model/result.hpp"

namespace minimove::driver {

/// Counts that are `unset` adapt to the kernel.
struct SampleCounts {
  int64_t samples = unset, warm_up_calls = unset, calls_per_sample = unset;
};

/// time_calls(n) makes n calls between two fences, and returns the seconds that they took.
Samples take_samples(const SampleCounts& counts, const std::function<double(int64_t)>& time_calls);

}  // namespace minimove::driver
