#pragma once

#include "judge/terms/bid.hpp"

namespace minimove::driver {

/// Checks that each result file can be opened, but reads none. Throws InputError.
Bids read_bids(const std::string& path);

}  // namespace minimove::driver
