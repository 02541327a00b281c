// Devices whose sensors set them apart from their siblings. docs/health.md has the rules.
#pragma once

#include <map>

#include "common/model/run.hpp"

namespace minimove::driver {

/// By rank, each way in which its device is worse off than most of those of the same name.
std::map<size_t, Names> unusual_devices(const Run& run);

}  // namespace minimove::driver
