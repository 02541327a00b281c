// Where a host's CPUs, memory and PCI devices lie, and so which GPU a rank takes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/host/host.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

struct Topology {
  std::map<int, Cpus> domains;  ///< The NUMA domains that have CPUs of their own, by the system's number.
  std::vector<Cpus> sockets;
  std::map<std::string, Cpus> slots;  ///< The CPUs next to each PCI slot, such as "0000:c1:00".

  /// The CPUs next to a device such as "0000:C1:00.0"; none if the firmware does not say.
  Cpus cpus_next_to(const std::string& pci_address) const;

  /// The NUMA domains that hold any of these CPUs.
  std::vector<int> domains_of(const Cpus& cpus) const;
};

/// From hwloc, which reads HWLOC_XMLFILE or HWLOC_SYNTHETIC in place of the host if one is set. Empty in a
/// build without hwloc.
Topology read_topology();

/// The same, read once.
const Topology& host_topology();

/// The index in `gpus`, a list of PCI addresses, of the one for `rank`. `ranks` has the CPUs of each rank on
/// the host, so all come to the same plan without talking. No GPU gets a second rank before each has one,
/// and within that rule the nearest pairs are made first. With no topology this is the rank modulo the count.
size_t nearest_gpu(const Topology& topology, const Names& gpus, const std::vector<Cpus>& ranks, size_t rank);

/// The same before MPI has started, when a rank knows only its own CPUs and its number on the host. It comes
/// to the same if the ranks near a GPU have consecutive numbers.
size_t likely_gpu(const Topology& topology, const Names& gpus, const Cpus& cpus, size_t rank);

/// nearest_gpu on this host, for a device::Session.
std::function<size_t(const Names&)> gpu_choice(std::vector<Cpus> ranks, size_t rank);

/// Whether the CPUs have no NUMA domain in common with the GPU; nothing if that is not known.
std::optional<bool> is_far(const Topology& topology, const std::string& gpu, const Cpus& cpus);

}  // namespace minimove::driver
