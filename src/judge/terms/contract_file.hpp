#pragma once

#include "common/deck/deck.hpp"
#include "judge/rules/terms.hpp"

namespace minimove::driver {

/// With the deck, the host list and the audited reference that it names. `folders` says where else the deck's
/// files are. Throws InputError.
Contract read_contract(const std::string& path, const DeckOptions& folders = {});

}  // namespace minimove::driver
