// A buyer's terms, which take the place of a deck's acceptance rules. docs/contract.md describes each.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

struct Floor {
  Location where;
  std::string name;                  ///< Of the cases that it is for.
  std::optional<Contender> variant;  ///< Nothing for all of them.
  double amount = 0;                 ///< In GB/s, or else a share of the reference's rate.
  bool is_share = false;
};

/// What it leaves open is empty, or 0.
struct Contract {
  std::vector<Case> cases;  ///< Of its deck.
  std::vector<FileHash> inputs;
  std::string commit;
  Names hosts;
  size_t devices_per_host = 0;
  std::optional<Run> reference;
  std::optional<std::vector<Floor>> floors;
  std::optional<double> max_below_median, max_drift;
  Names files;  ///< Itself, and all that was read for it.
};

/// The run's summary, with the contract's acceptance in place of its own. The exit status is 0 if it is met,
/// and otherwise 1. Throws InputError for a floor that names no case of the deck, or of the reference.
Summary summarise(const Run& run, const Contract& contract);

}  // namespace minimove::driver
