// Which GPU a rank takes, and whether it is near the rank's cores.
#pragma once

#include <functional>
#include <optional>

#include "bench/host/topology.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

/// The index in `gpus`, a list of PCI addresses, of the one for `rank`. `ranks` has the CPUs of each rank on
/// the host, so all come to the same plan without talking. No GPU gets a second rank before each has one,
/// and within that rule the nearest pairs are made first. With no topology this is the rank modulo the count.
size_t nearest_gpu(const Topology& topology, const Names& gpus, const std::vector<Cpus>& ranks, size_t rank);

/// nearest_gpu on this host, for a device::Session.
std::function<size_t(const Names&)> gpu_choice(std::vector<Cpus> ranks, size_t rank);

/// Whether the CPUs have no NUMA domain in common with the GPU; nothing if that is not known.
std::optional<bool> is_far(const Topology& topology, const std::string& gpu, const Cpus& cpus);

}  // namespace minimove::driver
