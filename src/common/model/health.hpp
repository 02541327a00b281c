// What a device's sensors say of it. docs/ranks.md says how they are used.
#pragma once

#include <cstdint>

namespace minimove::driver {

/// Read while a case keeps the device busy. What is not known is 0.
struct Gauges {
  double link_lanes = 0, link_gt_per_s = 0;  ///< Of the slowest PCIe link between a GPU and its host.
  double celsius = 0, memory_celsius = 0;
  double clock_mhz = 0, memory_clock_mhz = 0;
};

struct EccCounts {
  std::int64_t corrected = 0, uncorrected = 0;
};

struct EccLog {
  EccCounts counters;  ///< The device's own, when they were last read.
  EccCounts errors;    ///< Since the run started.

  /// Adds what the counters have gained, and says whether they have changed.
  bool follow(const EccCounts& now) {
    // A counter that has fallen was reset, as by a reboot before a resume.
    const bool reset = now.corrected < counters.corrected || now.uncorrected < counters.uncorrected;
    const EccCounts from = reset ? EccCounts() : counters;
    errors.corrected += now.corrected - from.corrected;
    errors.uncorrected += now.uncorrected - from.uncorrected;
    counters = now;
    return reset || now.corrected != from.corrected || now.uncorrected != from.uncorrected;
  }
};

}  // namespace minimove::driver
