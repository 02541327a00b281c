// The sensors of NVIDIA's GPUs.
#pragma once

#include "bench/host/sensors.hpp"

namespace minimove::driver {

/// Gives NVML's function of a name, or null.
using NvmlLookup = std::function<void*(const char* name)>;

/// NVML comes with the driver, not the toolkit, so it is opened when the program runs.
NvmlLookup installed_nvml();

Sensors nvml_sensors(const NvmlLookup& lookup, const std::string& pci_address);

}  // namespace minimove::driver
