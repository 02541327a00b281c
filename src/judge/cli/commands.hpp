// The subcommands of the judge, apart from how their flags are parsed. Each returns 0 if its verdict is pass,
// and 1 if it is fail.
#pragma once

#include <optional>

#include "common/deck/deck.hpp"

namespace minimove::driver {

/// Each subcommand has some of these. A file that is not given is empty.
struct JudgeOptions {
  Names inputs;
  std::string contract, repaired;
  std::string json, junit, bad_hosts;
  DeckOptions folders;
  double tolerance = -1;  ///< In percent; negative if it is not given.
};

int audit_command(const JudgeOptions& options);
int merge_command(const JudgeOptions& options);
int rank_command(const JudgeOptions& options);
int compare_command(const JudgeOptions& options);
int trend_command(const JudgeOptions& options);

}  // namespace minimove::driver
