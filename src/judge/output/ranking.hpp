// Ranked bids, for people at a terminal and as JSON. docs/bids.md describes both.
#pragma once

#include <ostream>

#include "common/support/output_guard.hpp"
#include "judge/rules/rank.hpp"

namespace minimove::driver {

extern const OutputKind ranking_output;

void print_ranking(std::ostream& out, const Ranking& ranking);

/// `source` is the file of bids, from which a reader can make the ranking again.
void write_ranking(std::ostream& out, const Ranking& ranking, const std::string& source);

}  // namespace minimove::driver
