// The cases on which launch parameters are tried.
#pragma once

#include "common/model/case.hpp"
#include "common/model/launch.hpp"
#include "common/model/system.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

struct Workload {
  Names prefixes;  ///< Of the names of the parameters that bear on it.
  Case c;

  /// Those of the values that bear on it.
  LaunchValues part_of(const LaunchValues& values) const;
};

/// `bytes` is about the working set of the large ones, and half that of a strided transfer.
std::vector<Workload> tuning_workloads(const Device& device, int64_t bytes);

}  // namespace minimove::driver
