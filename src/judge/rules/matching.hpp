// Which cases of two runs are the same case, and whether a run is of a deck.
#pragma once

#include "common/model/run.hpp"

namespace minimove::driver {

/// For each case, a text that no other case of the run has, and that the same case has in any run. How long
/// it is sampled and how it is scored play no part, and a size that the machine sets stays a share, so that
/// unlike machines match.
Names case_identities(const Run& run);

/// For each case of `from`, the same case of `to`, if that has it.
std::vector<std::optional<size_t>> match_cases(const Run& from, const Run& to);

/// The first way in which a run's cases, weights or input files are not these; empty if there is none.
std::string deck_difference(const std::vector<Case>& cases, const std::vector<FileHash>& inputs,
                            const Run& run);

}  // namespace minimove::driver
