// What the end of a run says of the cases that the ranks worked on together.
#pragma once

#include <ostream>

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

void print_links(std::ostream& out, const Run& run, const MachineSummary& machine);

/// Each distributed product's time and where it went; and why any joint case of several ranks was skipped.
void print_distributed(std::ostream& out, const Run& run);

}  // namespace minimove::driver
