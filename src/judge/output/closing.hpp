// What is printed of a run as a whole, after its table.
#pragma once

#include <ostream>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {

/// The spread across ranks and links, the drift, the speed-ups, the counts, the score and the verdict.
void print_closing(std::ostream& out, const Run& run, const Judgement& judgement);

}  // namespace minimove::driver
