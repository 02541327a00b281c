// The launch parameters of the tuned tier.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace minimove::driver {

using LaunchValues = std::map<std::string, double>;

/// What a tuning file holds.
struct LaunchTuning {
  std::string device, build;
  LaunchValues parameters;
  bool partial = false;  ///< Whether its search left parameters untried.
};

/// Those that a run used.
struct LaunchFacts {
  std::string tuning_sha256;  ///< Of the tuning file; empty for the built-in table.
  LaunchValues parameters;    ///< Empty in a file from before they were recorded.
  bool partial = false;       ///< As the tuning is.
};

/// The values that were tried for one parameter, each with its time over that of the one chosen.
struct LaunchTrial {
  std::string parameter;
  std::vector<std::pair<double, double>> times;
};

}  // namespace minimove::driver
