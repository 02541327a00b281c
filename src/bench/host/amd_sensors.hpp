// The sensors of AMD's GPUs, from AMD SMI or the older ROCm SMI.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/host/sensors.hpp"

namespace minimove::driver {

/// One die, as the library reports it.
struct AmdDie {
  /// The PCI domain, from bit 32 on, and the bus, slot and function below bit 16.
  std::uint64_t location = 0;
  std::uint16_t model = 0;       ///< The PCI device ID.
  std::string serial;            ///< Of the module that it is on.
  std::uint64_t ecc_blocks = 0;  ///< A bit for each part of the die that has ECC on.
  Sensors sensors;
};

/// Defined by the one file of smi/ that the build takes.
std::vector<AmdDie> list_amd_dies();

/// The sensors of the die at this address. A module of two dies has one energy counter, which its first die
/// reports, and each die is given half of it.
Sensors amd_sensors(const std::vector<AmdDie>& dies, const std::string& pci_address);

/// For Sensors::throttling, from the word in the GPU's metrics.
std::string amd_throttling(std::uint32_t status);

}  // namespace minimove::driver
