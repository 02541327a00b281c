// The sensors of AMD's GPUs, from AMD SMI or the older ROCm SMI.
#pragma once

#include <array>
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

/// What a GPU's metrics say of throttling. A field that they lack has all bits set.
struct AmdThrottle {
  std::uint32_t status = UINT32_MAX;
  /// From MI300 on, in place of that word: how long each of five causes has held the clock down.
  std::array<std::uint64_t, 5> residencies{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

  /// From the metrics of either library. Older releases have no residencies.
  template <class Metrics, class = decltype(Metrics::ppt_residency_acc)>
  static AmdThrottle of(const Metrics& m, int) {
    return {m.throttle_status,
            {m.ppt_residency_acc, m.socket_thm_residency_acc, m.hbm_thm_residency_acc, m.vr_thm_residency_acc,
             m.prochot_residency_acc}};
  }
  template <class Metrics>
  static AmdThrottle of(const Metrics& m, long) {
    return {m.throttle_status};
  }
};

/// For Sensors::throttling: the causes that have acted since it was last asked. amdsmi_get_violation_status
/// reads the same counters, but over a tenth of a second in which the GPU would be idle.
std::function<std::string()> amd_throttling(const std::function<AmdThrottle()>& read);

}  // namespace minimove::driver
