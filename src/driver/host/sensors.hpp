// Energy and throttling, from NVML, AMD's SMI library or RAPL, where the machine has one.
#pragma once

#include <functional>
#include <optional>
#include <string>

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
};

/// Those of the GPU at this PCI address, or of the CPUs if it is empty.
Sensors open_sensors(const std::string& pci_bus_id);

/// The packages under a powercap folder such as /sys/class/powercap.
Sensors open_rapl(const std::string& folder);

}  // namespace minimove::driver
