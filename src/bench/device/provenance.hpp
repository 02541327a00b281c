#pragma once

#include "bench/host/sensors.hpp"
#include "common/model/system.hpp"

namespace minimove::driver {

/// This rank's system, without its ceilings, and this device's sensors.
/// local_ranks is how many ranks share the host. Needs an open device::Session.
System describe_system(int local_ranks, Sensors& sensors);

}  // namespace minimove::driver
