// A machine's findings, in a few lines for people.
#pragma once

#include <ostream>

#include "common/results/json.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {

/// Findings of one kind, on hosts that are alike in it. It has no parameter and no UUID.
struct Cause {
  Code code;
  Names hosts;        ///< None for the machine as a whole.
  std::string label;  ///< As in "20% slow".
  std::string where;  ///< As in "GPU 2, in 20 cases".
};

/// Of the findings that fail, or else of the notes, the gravest first. With `run`, devices have their
/// numbers.
std::vector<Cause> causes_of(const Verdict& verdict, bool failing, const Run* run = nullptr);

/// The share by which a finding's rate falls short, or 0 if it is not about that.
double shortfall_of(const Finding& finding);

/// As in "FAIL: 35 of 256 hosts".
std::string headline_of(const Verdict& verdict, size_t hosts);

/// The headline, and a line for each cause of failure. It prints nothing for one host.
void print_causes(std::ostream& out, const Verdict& verdict, size_t hosts, const Run* run = nullptr);
inline void print_causes(std::ostream& out, const Run& run, const Judgement& judgement) {
  print_causes(out, judgement.verdict, judgement.hosts.size(), &run);
}

/// The notes, the verdict and the hosts to drain. One host gets its findings here, in full.
void print_ending(std::ostream& out, const Verdict& verdict, size_t hosts, const Run* run = nullptr);

Json encode(const std::vector<Cause>& causes);

}  // namespace minimove::driver
