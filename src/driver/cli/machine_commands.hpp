// The subcommands that judge the result files of one machine. Each returns the exit status.
#pragma once

#include <string>

namespace minimove::driver {

int audit_command(const std::string& path);

}  // namespace minimove::driver
