// Cases, as a result file holds them.
#pragma once

#include "driver/formats/json.hpp"
#include "driver/model/settings.hpp"

namespace minimove::driver {

Json encode(const Settings& settings);

/// As a deck entry that reads back as the same case.
Json encode(const Case& c);

/// Reads no file.
std::vector<Case> decode_cases(const Json& entries, const Location& where, const Registry& registry);

}  // namespace minimove::driver
