// Cases, as a result file holds them.
#pragma once

#include "common/model/settings.hpp"
#include "common/results/json.hpp"

namespace minimove::driver {

Json encode(const Settings& settings);

/// As a deck entry that reads back as the same case.
Json encode(const Case& c);

/// Reads no file.
std::vector<Case> decode_cases(const Json& entries, const Location& where);

}  // namespace minimove::driver
