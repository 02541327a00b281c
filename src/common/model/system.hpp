// The build and the machine of one rank. docs/result.schema.json describes each fact.
#pragma once

#include <algorithm>
#include <optional>

#include "common/model/health.hpp"
#include "common/model/launch.hpp"
#include "common/model/types.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

struct Build {
  std::string version, commit;
  bool dirty = false;
  std::string compiler, flags, peers, kokkos, backend;
  /// The Kokkos_ENABLE_ options of this back end that change results or speed.
  std::vector<std::pair<std::string, bool>> kokkos_options;
  Names loose_arithmetic;  ///< What the compiled code shows of it, whatever `flags` says.
};

struct HostCpu {
  std::string model, backend;
  int threads = 0;
  std::string binding;
  std::vector<int> numa_domains;  ///< Empty if they are not known.
  int64_t memory_bytes = 0;
};

/// What is not known is empty, or 0.
struct Gpu {
  int ordinal = 0, visible = 0;  ///< Its number, and how many GPUs the rank can see.
  std::string pci_address;
  std::vector<int> numa_domains;
  std::optional<bool> far_from_cpus, ecc;
  std::optional<bool> shares_host_memory;  ///< As on an APU.
  int memory_clock_mhz = 0, multiprocessors = 0, lanes = 0;
  std::string architecture, tuning, managed_memory, runtime_version, driver_version, kernel_driver;
  std::string partition;  ///< An AMD GPU's modes for compute and for memory, as in "CPX, NPS4".
  std::optional<int> ordinal_at_mpi_start;  ///< Of the GPU that was current then.

  /// How `tuning` ends for a row of the launch table that was never measured.
  static constexpr const char* unmeasured = " (unmeasured)";
};

/// What runs the kernels: a GPU, or else the rank's share of the host.
struct Device {
  std::string name, id;
  int64_t memory_bytes = 0, cache_bytes = 0;
  int clock_mhz = 0;
  double peak_gbytes_per_s = 0;  ///< Of the memory, or 0 where it cannot be worked out.
  std::optional<Gpu> gpu;
  std::string
      serial;  ///< Of its board, or of the host for a CPU, so devices may share one. Empty if unknown.
  std::optional<EccLog> ecc_log;

  /// Whether its memory is the host's.
  bool one_pool() const { return !gpu || gpu->shares_host_memory == true; }
};

/// Measured rates in GB/s; 0 if not measured.
struct Ceilings {
  double copy = 0;                    ///< Within device memory, read plus written.
  double to_device = 0, to_host = 0;  ///< Copies from and to pinned memory.
  double read = 0, update = 0;  ///< Device memory only read, and changed in place. Older files lack both.

  /// The ceiling of device memory, and the pattern that gave it.
  double best() const { return std::max({copy, read, update}); }
  const char* best_pattern() const { return best() == copy ? "copy" : best() == read ? "read" : "update"; }
  bool has_all_patterns() const { return read > 0 || update > 0; }
};

struct System {
  Build build;
  std::string host, os;
  HostCpu cpu;
  Device device;
  std::string sensors;
  int dies_per_energy_counter = 1;
  std::vector<std::pair<std::string, std::string>> environment;
  Names warnings;
  Ceilings ceilings;
  LaunchFacts launch;

  /// Whether the tuned tier's launch parameters were never measured on this kind of GPU.
  bool launch_is_unmeasured() const {
    return device.gpu && (launch.tuning_sha256.empty() || launch.partial) &&
           ends_with(device.gpu->tuning, Gpu::unmeasured);
  }
};

}  // namespace minimove::driver
