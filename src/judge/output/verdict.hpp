// Findings, for people and for programs.
#pragma once

#include <ostream>

#include "common/results/json.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {

/// The findings that fail, or else the notes, in a line for each cause.
Names lines_of(const Verdict& verdict, bool failing);

/// The notes, the verdict with its causes, and the hosts to drain.
void print_verdict(std::ostream& out, const Verdict& verdict);

/// `verdict`, `bad_hosts` and `findings`.
Json encode(const Verdict& verdict);

/// How many findings have each code.
Json codes_of(const Verdict& verdict);

}  // namespace minimove::driver
