#pragma once

#include <ostream>

#include "common/model/run.hpp"

namespace minimove::driver {

/// Why each tuned product of rank 0 is as fast as it is. docs/matrices.md has the method.
void print_explanations(std::ostream& out, const Run& run);

}  // namespace minimove::driver
