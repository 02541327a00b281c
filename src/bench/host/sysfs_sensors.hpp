// The sensors that Linux shows as files. `sysfs` is where they are mounted.
#pragma once

#include "bench/host/sensors.hpp"

namespace minimove::driver {

/// The host's serial number, hottest package and ECC counters, and the clock of the first of `cpus`.
void add_cpu_files(Sensors& sensors, const std::string& sysfs, const Cpus& cpus);

/// The link of any GPU, and the serial number, temperatures, clocks and ECC counters that amdgpu shows.
void add_gpu_files(Sensors& sensors, const std::string& sysfs, const std::string& pci_address);

}  // namespace minimove::driver
