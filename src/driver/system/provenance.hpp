#pragma once

#include "driver/support/json.hpp"
#include "driver/system/sensors.hpp"

namespace minimove::driver {

/// The `system` of a result file, without its measured ceilings, and this device's sensors.
/// local_ranks is how many ranks share the host. Needs an open device::Session.
Json describe_system(int local_ranks, Sensors& sensors);

}  // namespace minimove::driver
