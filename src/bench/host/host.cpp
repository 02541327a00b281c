#include "bench/host/host.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>

#include "common/support/input_file.hpp"
#include "common/support/parallel.hpp"
#include "common/support/text.hpp"

namespace minimove::driver::host {
namespace {

/// The value of the first line that starts with `key`, in a file of "key: value" or "key value" lines.
std::string field(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.rfind(key, 0) != 0) continue;
    const size_t value = line.find_first_not_of(": \t", key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return {};
}

std::int64_t leading_number(const std::string& text) { return std::strtoll(text.c_str(), nullptr, 10); }

Cpus cpus_of_thread(pid_t thread) {
  Cpus cpus;
  cpu_set_t allowed;
  if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0) return cpus;
  for (size_t cpu = 0; cpu < cpus.size(); ++cpu) cpus[cpu] = CPU_ISSET(cpu, &allowed);
  return cpus;
}

/// The process's group in version 1 of control groups, from a line such as "5:cpu,memory:/job".
std::string first_version_group(const std::string& list) {
  std::ifstream file(list);
  for (std::string number, controllers, group;
       std::getline(std::getline(std::getline(file, number, ':'), controllers, ':'), group);) {
    if (fmt::format(",{},", controllers).find(",memory,") != std::string::npos) return group;
  }
  return "/";
}

/// The least of the limits, and of what they leave. A scheduler sets its own on the job's group, somewhere
/// above this process's.
struct GroupMemory {
  std::int64_t limit = INT64_MAX, room = INT64_MAX;

  explicit GroupMemory(const std::string& root) {
    const std::string list = root + "/proc/self/cgroup", mount = root + "/sys/fs/cgroup";
    climb(mount, "/" + field(list, "0::/"), "memory.max", "anon ");
    climb(mount + "/memory", first_version_group(list), "memory.limit_in_bytes", "total_rss ");
  }

  /// `used` names the memory that cannot be dropped.
  void climb(const std::filesystem::path& mount, std::filesystem::path group, const char* limit_file,
             const char* used) {
    for (;; group = group.parent_path()) {
      const std::filesystem::path folder = mount / group.relative_path();
      if (const std::int64_t own = leading_number(system_file(folder / limit_file)); own > 0) {
        limit = std::min(limit, own);
        room = std::min(room, own - leading_number(field(folder / "memory.stat", used)));
      }
      if (!group.has_relative_path()) return;
    }
  }
};

std::atomic<pid_t> thread_aside{0};

utsname identity() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::string name() { return identity().nodename; }

std::string kernel() {
  return fmt::format("{} {} {}", identity().sysname, identity().release, identity().machine);
}

std::string cpu_model() {
  const std::string model = field("/proc/cpuinfo", "model name");
  return model.empty() ? identity().machine : model;
}

int cpu_mhz() { return static_cast<int>(leading_number(field("/proc/cpuinfo", "cpu MHz"))); }

const Cpus& granted_cpus() {
  // With OMP_PROC_BIND, OpenMP binds the first thread before main, and only its places still show the rest.
  static const Cpus granted = [] {
    Cpus cpus = cpus_of_thread(0);
    for (const size_t cpu : openmp_place_cpus()) {
      if (cpu < cpus.size()) cpus.set(cpu);
    }
    return cpus;
  }();
  return granted;
}

Cpus thread_cpus() {
  Cpus cpus;
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const auto thread = static_cast<pid_t>(leading_number(task.path().filename()));
    const Cpus own = cpus_of_thread(thread);
    if (thread != thread_aside) cpus |= own;
  }
  return cpus;
}

void step_aside() {
  const Cpus others = granted_cpus() & ~cpus_of_thread(0);
  if (others.none()) return;
  thread_aside = static_cast<pid_t>(syscall(SYS_gettid));
  cpu_set_t allowed{};
  for (size_t cpu = 0; cpu < others.size(); ++cpu) {
    if (others[cpu]) CPU_SET(cpu, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

std::string cpu_list(const Cpus& cpus) {
  Names ranges;
  for (size_t first = 0; first < cpus.size(); ++first) {
    if (!cpus[first] || (first > 0 && cpus[first - 1])) continue;
    size_t last = first;
    while (last + 1 < cpus.size() && cpus[last + 1]) ++last;
    ranges.push_back(last > first ? fmt::format("{}-{}", first, last) : fmt::to_string(first));
  }
  return join(ranges, ",");
}

std::int64_t cache_bytes() {
  std::map<std::string, std::int64_t> caches;  // By the CPUs that share each.
  const Cpus cpus = thread_cpus();
  for (size_t cpu = 0; cpu < cpus.size(); ++cpu) {
    if (!cpus[cpu]) continue;
    for (int index = 4; index >= 0; --index) {
      const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", cpu, index);
      const std::int64_t kibibytes = leading_number(system_file(folder + "size"));
      if (kibibytes == 0) continue;
      caches[system_file(folder + "shared_cpu_list")] = kibibytes << 10;
      break;
    }
  }
  std::int64_t total = 0;
  for (const auto& cache : caches) total += cache.second;
  return total > 0 ? total : std::max<std::int64_t>(0, sysconf(_SC_LEVEL3_CACHE_SIZE));
}

std::int64_t memory_bytes() { return std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

std::int64_t available_bytes() {
  std::int64_t available = leading_number(field("/proc/meminfo", "MemAvailable")) << 10;
  if (available == 0) available = memory_bytes();
  return std::min(available, GroupMemory("").room);
}

std::int64_t usable_bytes(const std::string& root) {
  return std::min(memory_bytes(), GroupMemory(root).limit);
}

}  // namespace minimove::driver::host
