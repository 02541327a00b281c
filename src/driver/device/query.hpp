#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace minimove::driver::device {

/// What the runtime says of the device. On a host back end only the first group is filled in.
struct Facts {
  std::string backend, host_backend, kokkos_version, managed_memory;
  /// The Kokkos_ENABLE_ options of this back end that change results or speed.
  std::vector<std::pair<std::string, bool>> kokkos_options;
  int host_threads = 1;

  std::string name, architecture, uuid, pci_bus_id, runtime_version, driver_version, tuning;
  std::int64_t memory_bytes = 0, cache_bytes = 0;
  int ordinal = 0, visible = 0;  ///< Its number, and how many GPUs this process can see.
  int multiprocessors = 0, lanes = 0, clock_mhz = 0, memory_clock_mhz = 0;
  double peak_gbytes_per_s = 0;     ///< Of the memory, or 0 where it cannot be worked out.
  bool shares_host_memory = false;  ///< As on an APU.
  std::optional<bool> ecc;
};

Facts query();

/// Their PCI addresses, in the runtime's order; only in a build with CUDA's or HIP's runtime, where it needs
/// no Session. Throws MachineError if there is none.
std::vector<std::string> visible_gpus();

}  // namespace minimove::driver::device
