// Two runs side by side, for people at a terminal.
#pragma once

#include <ostream>

#include "judge/rules/compare.hpp"

namespace minimove::driver {

void print_comparison(std::ostream& out, const Comparison& comparison);

}  // namespace minimove::driver
