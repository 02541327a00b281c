#pragma once

#include "driver/verdict/contract.hpp"

namespace minimove::driver {

/// With the deck, the host list and the audited reference that it names. Throws InputError.
Contract read_contract(const std::string& path);

}  // namespace minimove::driver
