// What Linux says of the host.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>

namespace minimove::driver {

/// A set of CPUs, by the system's numbers.
using Cpus = std::bitset<1024>;

namespace host {

std::string name();
std::string kernel();
std::string cpu_model();
int cpu_mhz();

/// The CPUs that the launcher gave this process. Ask before a GPU runtime starts.
const Cpus& granted_cpus();

/// The CPUs that this process's threads may run on, but for one that has stepped aside.
Cpus thread_cpus();

/// A new thread has the CPUs of the one that made it, which may be bound to a single one. This moves the
/// calling thread to the rest of the granted CPUs, if there are any.
void step_aside();

/// As in "0-3,8".
std::string cpu_list(const Cpus& cpus);

/// The last-level caches of the threads' CPUs, added up.
std::int64_t cache_bytes();

std::int64_t memory_bytes();

/// What can be allocated without swapping, within any control group's limit.
std::int64_t available_bytes();

/// The memory, or the least limit of a control group, which a job's ranks on this host share. `root` is where
/// /proc and /sys lie.
std::int64_t usable_bytes(const std::string& root = "");

}  // namespace host
}  // namespace minimove::driver
