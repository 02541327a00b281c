#pragma once

#include <ostream>

#include "driver/formats/run_file.hpp"

namespace minimove::driver {

/// Prints how each case of `fresh` stands to the same case of `reference`, and returns the exit status.
/// `tolerance` is a share, such as 0.05. Throws InputError if the two have no case in common.
int compare(std::ostream& out, const RunFile& reference, const RunFile& fresh, double tolerance);

}  // namespace minimove::driver
