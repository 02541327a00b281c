// Searching for the launch parameters that are fastest on this rank's device.
#pragma once

#include "bench/run/runner.hpp"
#include "common/model/launch.hpp"

namespace minimove::driver {

/// A case on which launch parameters are tried.
struct Workload {
  Names prefixes;  ///< Of the names of the parameters that bear on it.
  Case c;

  /// Those of the values that bear on it.
  LaunchValues part_of(const LaunchValues& values) const;
};

/// `bytes` is about the working set of the large ones, and half that of a strided transfer.
std::vector<Workload> tuning_workloads(const Device& device, int64_t bytes);

/// A candidate gave a wrong result.
struct WrongCandidate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// As in "a = 1, b = 2".
std::string launch_text(const LaunchValues& values);

struct Search {
  std::vector<LaunchTrial> trials;  ///< The last of each parameter by itself.
  Names untried;                    ///< Parameters for which there was no time, or no memory.
  Names left_out;                   ///< Workloads that did not fit in memory.
};

using SearchProgress = std::function<void(const std::string&)>;

/// For each kernel, tries one parameter at a time and then close values together. It starts from the
/// values in use, leaves the best in use, and starts no candidate after `seconds` or a signal to stop.
/// `progress` gets a line for each trial.
Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const SearchProgress& progress);

}  // namespace minimove::driver
