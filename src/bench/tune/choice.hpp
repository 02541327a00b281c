// Choosing among candidates for the launch parameters, from their times.
#pragma once

#include "common/model/launch.hpp"

namespace minimove::driver {

/// Every candidate's time on one case.
struct CaseTimes {
  std::vector<double> seconds;
  double noise = 0;  ///< The share by which two of them can differ by chance.
};
using Times = std::vector<CaseTimes>;

/// The geometric mean, over the cases, of a candidate's time over another's.
double relative_time(const Times& times, size_t candidate, size_t other);

/// A candidate's loss on a case is how far it is behind the fastest there, less the noise. The least sum of
/// squared losses wins, so that a few small gains do not buy one large loss. Of candidates that are as good,
/// it takes the one that changes least of what is `held`.
size_t best_candidate(const std::vector<LaunchValues>& candidates, const Times& times,
                      const LaunchValues& held);

/// The candidates so near the best that it takes more timing to tell them apart, and the fastest on each
/// case, from which the losses count.
std::vector<LaunchValues> finalists(const std::vector<LaunchValues>& candidates, const Times& times);

/// Every combination of the values that are held and those that came closest to them. It leaves out a
/// parameter with no such rival.
std::vector<LaunchValues> close_combinations(const std::vector<LaunchTrial>& trials,
                                             const LaunchValues& held);

}  // namespace minimove::driver
