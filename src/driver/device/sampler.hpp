// How many calls to time, and how to batch them. It knows no clock and no device.
#pragma once

#include <functional>
#include <vector>

#include "driver/model/case.hpp"

namespace minimove::driver {

struct Samples {
  std::vector<double> seconds;  ///< Of one call, each the mean over its batch.
  int64_t calls_per_sample = 0;
  int64_t warm_up_calls = 0;
};

/// Counts that are `unset` adapt to the kernel.
struct SampleCounts {
  int64_t samples = unset, warm_up_calls = unset, calls_per_sample = unset;
};

/// time_calls(n) makes n calls between two fences, and returns the seconds that they took.
Samples take_samples(const SampleCounts& counts, const std::function<double(int64_t)>& time_calls);

}  // namespace minimove::driver
