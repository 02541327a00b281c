// The subcommands that hold runs against each other. Each returns the exit status.
#pragma once

#include <string>

namespace minimove::driver {

int compare_command(const std::string& reference, const std::string& fresh, double tolerance_percent);

/// `json` may be empty.
int rank_command(const std::string& path, const std::string& json);

}  // namespace minimove::driver
