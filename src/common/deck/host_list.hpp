#pragma once

#include "common/support/text.hpp"

namespace minimove::driver {

/// Host names separated by lines, blanks or commas, with # comments. It also takes Slurm's ranges, as in
/// node[01-16,20], and its NodeName= lines, and a host file's slots=N and :N. Throws InputError.
Names read_host_list(const std::string& path);

}  // namespace minimove::driver
