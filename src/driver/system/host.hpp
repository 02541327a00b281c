// What Linux says of the host.
#pragma once

#include <cstdint>
#include <string>

namespace minimove::driver::host {

std::string name();
std::string kernel();
std::string cpu_model();
int cpu_mhz();

/// The CPUs that this process's threads may run on, as in "0-3,8".
std::string cpu_list();

/// The last-level caches of those CPUs, added up.
std::int64_t cache_bytes();

std::int64_t memory_bytes();

/// What can be allocated without swapping, within any control group's limit.
std::int64_t available_bytes();

}  // namespace minimove::driver::host
