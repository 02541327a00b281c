#include "judge/rules/hosts.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "judge/rules/allowance.hpp"

namespace minimove::driver {
namespace {

/// Host lists and uname differ on domains, so a bare name stands for any of them.
std::string bare_name(const std::string& host) { return lower(host.substr(0, host.find('.'))); }

/// The CPUs in a list such as "0-3,8", or the one name of a GPU.
Names parts_of_device(const System& system) {
  if (system.device.gpu) return {system.device.id};
  Names cpus;
  std::istringstream list(system.cpu.binding);
  for (int first = 0, last = 0; list >> first; list.ignore()) {
    last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (int cpu = std::max(first, 0); cpu <= std::min(last, 8191); ++cpu)
      cpus.push_back(std::to_string(cpu));
  }
  return cpus;
}

struct HostDevices {
  std::string kind;
  std::set<std::string> gpus;
  size_t other_ranks = 0;  ///< Those on CPUs, and those that were lost before they named a device.

  size_t count() const { return gpus.size() + other_ranks; }
};

std::map<std::string, HostDevices> devices_by_host(const Run& run) {
  std::map<std::string, HostDevices> hosts;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    HostDevices& host = hosts[run.hosts[rank]];
    const std::optional<System>& system = run.systems[rank];
    if (system && host.kind.empty()) host.kind = kind_of(*system);
    if (system && system->device.gpu) {
      host.gpus.insert(system->device.id);
    } else {
      ++host.other_ranks;
    }
  }
  return hosts;
}

}  // namespace

std::vector<size_t> ranks_sharing_a_device(const Run& run) {
  std::map<std::string, std::vector<size_t>> by_host;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (run.systems[rank]) by_host[run.hosts[rank]].push_back(rank);
  }
  std::set<size_t> sharing;
  for (const auto& [host, ranks] : by_host) {
    std::map<std::string, size_t> users;
    for (const size_t rank : ranks) {
      for (const std::string& part : parts_of_device(run.systems[rank].value())) {
        if (const auto [user, first] = users.emplace(part, rank); !first)
          sharing.insert({user->second, rank});
      }
    }
  }
  return {sharing.begin(), sharing.end()};
}

std::vector<size_t> ranks_far_from_their_gpu(const Run& run) {
  std::vector<size_t> far;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (system && system->device.gpu && system->device.gpu->far_from_cpus == true) far.push_back(rank);
  }
  return far;
}

Names missing_hosts_of(const Run& run) {
  std::set<std::string> seen;
  std::set<std::string> bare_hosts;
  for (const std::string& host : run.hosts) {
    seen.insert({lower(host), bare_name(host)});
    if (host.find('.') == std::string::npos) bare_hosts.insert(lower(host));
  }
  Names missing;
  for (const std::string& host : run.expected_hosts) {
    if (seen.count(lower(host)) == 0 && bare_hosts.count(bare_name(host)) == 0) missing.push_back(host);
  }
  return missing;
}

std::vector<ShortHost> short_hosts_of(const Run& run, size_t devices_per_host) {
  const std::map<std::string, HostDevices> hosts = devices_by_host(run);
  std::map<std::string, std::vector<size_t>> counts;
  for (const auto& entry : hosts) counts[entry.second.kind].push_back(entry.second.count());
  for (auto& entry : counts) std::sort(entry.second.begin(), entry.second.end());
  std::vector<ShortHost> lacking;
  for (const auto& [name, host] : hosts) {
    const std::vector<size_t>& siblings = counts[host.kind];
    const size_t expected = devices_per_host > 0 ? devices_per_host : siblings[upper_third(siblings.size())];
    if (host.count() < expected) lacking.push_back({name, host.count(), expected});
  }
  return lacking;
}

}  // namespace minimove::driver
