#pragma once

#include "driver/formats/json.hpp"
#include "driver/host/sensors.hpp"

namespace minimove::driver {

/// The `system` of a result file, without its measured ceilings, and this device's sensors.
/// local_ranks is how many ranks share the host. Needs an open device::Session.
Json describe_system(int local_ranks, Sensors& sensors);

}  // namespace minimove::driver
