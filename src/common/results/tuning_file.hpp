// The file that `minimove tune` writes. docs/kernels.md describes it.
#pragma once

#include <ostream>

#include "common/model/launch.hpp"

namespace minimove::driver {

struct TuningFile {
  std::string sha256;
  LaunchTuning tuning;
};

/// Throws InputError.
TuningFile read_tuning_file(const std::string& path);

void write_tuning(std::ostream& out, const LaunchTuning& tuning, const std::vector<LaunchTrial>& trials);

}  // namespace minimove::driver
