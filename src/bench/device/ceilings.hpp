#pragma once

#include "common/model/system.hpp"

namespace minimove::driver {

/// Throws MachineError.
Ceilings measure_ceilings(const Device& facts);

}  // namespace minimove::driver
