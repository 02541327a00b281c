// A system, as a result file holds it.
#pragma once

#include "common/model/system.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

Json encode(const LaunchValues& values);

/// Null for a rank that never described itself.
Json encode(const std::optional<System>& system);

/// Only the facts that figures depend on have to be there.
std::optional<System> decode_system(const Json& fields);

}  // namespace minimove::driver
