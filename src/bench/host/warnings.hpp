// Set-ups that are known to crash, or to make a healthy machine look slow.
#pragma once

#include "common/model/system.hpp"

namespace minimove::driver {

/// Each warning gives its remedy. None names the rank, so that those of many ranks can be counted together.
Names warnings_about(const System& system, int local_ranks);

/// Prints a system's `warnings` on the error stream.
void print_warnings(const System& system);

}  // namespace minimove::driver
