// Energy, throttling and health, from NVML, AMD's SMI library or Linux, as far as the machine tells them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/host/host.hpp"
#include "common/model/health.hpp"

namespace minimove::driver {

struct Sensors {
  std::string source = "unavailable";
  std::string kernel_driver = "unavailable";
  std::optional<bool> ecc;
  int dies = 1;  ///< How many dies share one energy counter. `joules` is then an even share of it.
  /// A running count, or nothing.
  std::function<std::optional<double>()> joules = [] { return std::nullopt; };
  /// "none", the reasons, or "unavailable".
  std::function<std::string()> throttling = [] { return "unavailable"; };
  std::string serial, partition;
  std::function<Gauges()> gauges = [] { return Gauges(); };
  /// Running counts, or nothing.
  std::function<std::optional<EccCounts>()> ecc_counts = [] { return std::nullopt; };
};

Sensors open_gpu_sensors(const std::string& pci_address);
Sensors open_cpu_sensors(const Cpus& cpus);

// The parts of those two, which a test can point at a made-up machine. `sysfs` is where Linux mounts its
// files.

/// The packages under a powercap folder such as /sys/class/powercap.
Sensors open_rapl(const std::string& folder);

/// Gives NVML's function of a name, or null.
using NvmlLookup = std::function<void*(const char* name)>;

Sensors nvml_sensors(const NvmlLookup& lookup, const std::string& pci_address);

/// The host's serial number, hottest package and ECC counters, and the clock of the first of `cpus`.
void add_cpu_files(Sensors& sensors, const std::string& sysfs, const Cpus& cpus);

/// The link of any GPU, and the serial number, partition modes, temperatures, clocks and ECC counters that
/// amdgpu shows.
void add_gpu_files(Sensors& sensors, const std::string& sysfs, const std::string& pci_address);

}  // namespace minimove::driver
