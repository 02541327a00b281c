#pragma once

#include "driver/formats/json.hpp"

namespace minimove::driver {

/// Adds the measured copy rates to a `system`: within device memory and, on a GPU, to and from pinned
/// host memory. With `measure` false they are 0.
void add_ceilings(Json& system, bool measure);

}  // namespace minimove::driver
