// Where a host's CPUs, memory and PCI devices lie relative to each other.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/host/host.hpp"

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

}  // namespace minimove::driver
