// The summary of a result file.
#pragma once

#include "common/results/json.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {

/// Of `minimove run`: 3 in place of 1 where a run with no terms failed only for what it could not run.
int exit_status_of(const Verdict& verdict);

/// Whether a run is of a machine, and not of one device: it has several ranks or a list of hosts.
inline bool is_of_machine(const Run& run) { return run.ranks() > 1 || !run.expected_hosts.empty(); }

/// The time of the median link of a case.
inline double link_seconds(const Run& run, const Spread& links) {
  return 1e-9 * run.cases[links.index].work({}).bytes / links.rates.median;
}

/// It is written for other programs. miniMove judges a file again whenever it reads one.
Json summary_of(const Run& run, const Judgement& judgement);

/// Of a run that is under way. Its size and its cost do not grow with the deck.
Json brief_summary_of(const Run& run, const Counts& counts);

}  // namespace minimove::driver
