// Searching for the launch parameters that are fastest on this rank's device.
#pragma once

#include "driver/kernels/workloads.hpp"
#include "driver/model/launch.hpp"
#include "driver/run/runner.hpp"

namespace minimove::driver {

/// A candidate gave a wrong result.
struct WrongCandidate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Search {
  std::vector<LaunchTrial> trials;  ///< The last of each parameter.
  Names untried;                    ///< Parameters for which there was no time, or no memory.
  Names left_out;                   ///< Workloads that did not fit in memory.
};

/// Tries one parameter at a time, from those in use, and leaves the best in use. It starts no candidate after
/// `seconds`. `progress` gets a line for each parameter.
Search search_launch_values(const std::vector<Workload>& workloads, const Device& device, double seconds,
                            const Tamper& tamper, const std::function<void(const std::string&)>& progress);

/// One candidate's time on each workload, and how well that is known, as a share of it.
struct CandidateTimes {
  std::vector<double> seconds, uncertainty;
};

/// The geometric mean of a candidate's times over another's.
double relative_time(const CandidateTimes& candidate, const CandidateTimes& other);

/// The fastest candidate, unless its lead over the one that is held is within the noise.
size_t best_candidate(const std::vector<CandidateTimes>& candidates, size_t held);

}  // namespace minimove::driver
