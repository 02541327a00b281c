// How many calls to time, how to batch them, and in what order. It knows no clock and no device.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "common/model/result.hpp"

namespace minimove::driver {

/// Counts that are `unset` adapt to the kernel.
struct SampleCounts {
  int64_t samples = unset, warm_up_calls = unset, calls_per_sample = unset;
  /// From this rank's reading of the wall clock to one that all ranks of a joint case share, so that they
  /// choose the same counts.
  std::function<double(double)> agreed = [](double seconds) { return seconds; };
};

/// Makes a number of calls between two fences, and returns the seconds that they took.
using TimeCalls = std::function<double(int64_t)>;

/// Stops early if every sample is far above `to_beat`, the seconds of a rival's call.
Samples take_samples(const SampleCounts& counts, const TimeCalls& time_calls, double to_beat = HUGE_VAL);

inline constexpr int most_rounds = 20;

/// Called for every kernel in every round. It must call `turn`, which is null if the kernel sits the round
/// out.
using HoldTurn = std::function<void(size_t kernel, const std::function<void()>& turn)>;

/// Samples several kernels in rounds, so that all meet the same noise. A turn is an untimed batch and then a
/// few samples. A kernel that is null gets none.
std::vector<Samples> take_samples_in_turn(const SampleCounts& counts, const std::vector<TimeCalls>& kernels,
                                          const HoldTurn& hold_turn);

}  // namespace minimove::driver
