#pragma once

#include <cstdint>
#include <string>

namespace minimove::driver::device {

/// What the runtime says of the device. On a host back end only the first group is filled in.
struct Facts {
  std::string backend, host_backend, kokkos_version, managed_memory;
  int host_threads = 1;

  std::string name, architecture, uuid, pci_bus_id, runtime_version, driver_version, tuning;
  std::int64_t memory_bytes = 0, cache_bytes = 0;
  int multiprocessors = 0, lanes = 0, clock_mhz = 0, memory_clock_mhz = 0;
  double peak_gbytes_per_s = 0;  ///< Of the memory, or 0 where it cannot be worked out.
  bool ecc = false;
};

Facts query();

}  // namespace minimove::driver::device
