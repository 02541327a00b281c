#include "bench/host/placement.hpp"

#include <algorithm>
#include <tuple>

namespace minimove::driver {
namespace {

double share_outside(const Cpus& cpus, const Cpus& place) {
  return cpus.none() ? 1 : static_cast<double>((cpus & ~place).count()) / static_cast<double>(cpus.count());
}

Cpus sockets_around(const Topology& topology, const Cpus& cpus) {
  Cpus around;
  for (const Cpus& socket : topology.sockets) {
    if ((socket & cpus).any()) around |= socket;
  }
  return around;
}

}  // namespace

size_t nearest_gpu(const Topology& topology, const Names& gpus, const std::vector<Cpus>& ranks, size_t rank) {
  std::vector<std::tuple<double, double, size_t, size_t>> pairs;
  for (size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    const Cpus near = topology.cpus_next_to(gpus[gpu]);
    const Cpus socket = sockets_around(topology, near);
    for (size_t other = 0; other < ranks.size(); ++other)
      pairs.emplace_back(share_outside(ranks[other], near), share_outside(ranks[other], socket), other, gpu);
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<std::optional<size_t>> chosen(ranks.size());
  for (size_t placed = 0; placed < ranks.size() && !gpus.empty(); placed += gpus.size()) {
    std::vector<bool> taken(gpus.size());
    for (const auto& [off_domain, off_socket, other, gpu] : pairs) {
      if (chosen[other] || taken[gpu]) continue;
      chosen[other] = gpu;
      taken[gpu] = true;
    }
  }
  return chosen.at(rank).value();
}

std::function<size_t(const Names&)> gpu_choice(std::vector<Cpus> ranks, size_t rank) {
  return [ranks = std::move(ranks), rank](const Names& gpus) {
    return nearest_gpu(host_topology(), gpus, ranks, rank);
  };
}

std::optional<bool> is_far(const Topology& topology, const std::string& gpu, const Cpus& cpus) {
  const std::vector<int> own = topology.domains_of(cpus);
  const std::vector<int> near = topology.domains_of(topology.cpus_next_to(gpu));
  if (own.empty() || near.empty()) return std::nullopt;
  return std::find_first_of(own.begin(), own.end(), near.begin(), near.end()) == own.end();
}

}  // namespace minimove::driver
