#pragma once

#include "common/deck/deck.hpp"

namespace minimove::driver {

/// load_deck, with the decks and logs of rocBLAS and rocSPARSE as the foreign dialect.
Deck load_any_deck(const DeckOptions& options);

}  // namespace minimove::driver
