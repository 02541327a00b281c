// Searching for the launch parameters that are fastest on this rank's device.
#pragma once

#include "bench/tune/trials.hpp"

namespace minimove::driver {

struct Search {
  std::vector<LaunchTrial> trials;  ///< The last of each parameter by itself.
  Names untried;                    ///< Parameters for which there was no time, or no memory.
  Names left_out;                   ///< Workloads that did not fit in memory.
};

using SearchProgress = std::function<void(const std::string&)>;

/// For each kernel, tries one parameter at a time and then close values together. It starts from the
/// values in use, leaves the best in use, and starts no candidate after `seconds`. `progress` gets a line for
/// each trial.
Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const SearchProgress& progress);

}  // namespace minimove::driver
