#include "bench/host/placement.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#ifdef MINIMOVE_HAVE_HWLOC
#include <hwloc.h>
#endif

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

/// The shares of the CPUs that lie outside a GPU's NUMA domain, and outside its socket.
using Distance = std::pair<double, double>;
Distance distance(const Topology& topology, const std::string& gpu, const Cpus& cpus) {
  const Cpus near = topology.cpus_next_to(gpu);
  return {share_outside(cpus, near), share_outside(cpus, sockets_around(topology, near))};
}

}  // namespace

Cpus Topology::cpus_next_to(const std::string& pci_address) const {
  // Without the function, in which a partitioned GPU numbers its parts.
  const auto slot = slots.find(lower(pci_address.substr(0, pci_address.find('.'))));
  if (slot == slots.end()) return {};
  // A device that the firmware does not place is said to be next to everything.
  return domains.size() > 1 && domains_of(slot->second).size() == domains.size() ? Cpus() : slot->second;
}

std::vector<int> Topology::domains_of(const Cpus& cpus) const {
  std::vector<int> found;
  for (const auto& [number, own] : domains) {
    if ((own & cpus).any()) found.push_back(number);
  }
  return found;
}

#ifdef MINIMOVE_HAVE_HWLOC

namespace {

Cpus cpus_of(const hwloc_obj& object) {
  Cpus cpus;
  for (unsigned cpu = 0; cpu < cpus.size(); ++cpu) cpus[cpu] = hwloc_bitmap_isset(object.cpuset, cpu) != 0;
  return cpus;
}

}  // namespace

Topology read_topology() {
  hwloc_topology_t tree = nullptr;
  if (hwloc_topology_init(&tree) != 0) return {};
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(tree, hwloc_topology_destroy);
  // Cut down to a job's own CPUs, the tree would show a far GPU next to them.
  hwloc_topology_set_flags(tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_type_filter(tree, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load(tree) != 0) return {};

  const auto each = [&](hwloc_obj_type_t type, const auto& use) {
    for (hwloc_obj_t at = nullptr; (at = hwloc_get_next_obj_by_type(tree, type, at)) != nullptr;) use(*at);
  };
  Topology topology;
  each(HWLOC_OBJ_NUMANODE, [&](const hwloc_obj& node) {
    // Memory with no CPUs, such as a GPU's, repeats those of the domains that come before it.
    if (const Cpus cpus = cpus_of(node); cpus.any() && topology.domains_of(cpus).empty())
      topology.domains[static_cast<int>(node.os_index)] = cpus;
  });
  each(HWLOC_OBJ_PACKAGE, [&](const hwloc_obj& socket) { topology.sockets.push_back(cpus_of(socket)); });
  each(HWLOC_OBJ_PCI_DEVICE, [&](hwloc_obj& device) {
    const auto& pci = device.attr->pcidev;
    topology.slots[fmt::format("{:04x}:{:02x}:{:02x}", pci.domain, pci.bus, pci.dev)] =
        cpus_of(*hwloc_get_non_io_ancestor_obj(tree, &device));
  });
  return topology;
}

#else

Topology read_topology() { return {}; }

#endif

const Topology& host_topology() {
  static const Topology topology = read_topology();
  return topology;
}

size_t nearest_gpu(const Topology& topology, const Names& gpus, const std::vector<Cpus>& ranks, size_t rank) {
  std::vector<std::tuple<Distance, size_t, size_t>> pairs;
  for (size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    for (size_t other = 0; other < ranks.size(); ++other)
      pairs.emplace_back(distance(topology, gpus[gpu], ranks[other]), other, gpu);
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<std::optional<size_t>> chosen(ranks.size());
  for (size_t placed = 0; placed < ranks.size() && !gpus.empty(); placed += gpus.size()) {
    std::vector<bool> taken(gpus.size());
    for (const auto& [away, other, gpu] : pairs) {
      if (chosen[other] || taken[gpu]) continue;
      chosen[other] = gpu;
      taken[gpu] = true;
    }
  }
  return chosen.at(rank).value();
}

size_t likely_gpu(const Topology& topology, const Names& gpus, const Cpus& cpus, size_t rank) {
  std::map<Distance, std::vector<size_t>> by_distance;
  for (size_t gpu = 0; gpu < gpus.size(); ++gpu)
    by_distance[distance(topology, gpus[gpu], cpus)].push_back(gpu);
  const std::vector<size_t>& nearest = by_distance.begin()->second;
  return nearest[rank % nearest.size()];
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
