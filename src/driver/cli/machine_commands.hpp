// The subcommands that judge the result files of one machine. Each returns the exit status.
#pragma once

#include <string>

namespace minimove::driver {}  // namespace minimove::driver
