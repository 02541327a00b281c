#include <rocm_smi/rocm_smi.h>

#include "bench/host/amd_sensors.hpp"

namespace minimove::driver {
namespace {

bool succeeded(rsmi_status_t status) { return status == RSMI_STATUS_SUCCESS; }

Sensors sensors_of(std::uint32_t gpu) {
  Sensors sensors;
  sensors.source = "ROCm SMI";
  if (char version[96] = {};
      succeeded(rsmi_version_str_get(RSMI_SW_COMP_DRIVER, version, sizeof version - 1)))
    sensors.kernel_driver = version;
  sensors.joules = [=]() -> std::optional<double> {
    std::uint64_t ticks = 0, time = 0;
    float microjoules_a_tick = 0;
    if (!succeeded(rsmi_dev_energy_count_get(gpu, &ticks, &microjoules_a_tick, &time))) return std::nullopt;
    return 1e-6 * microjoules_a_tick * static_cast<double>(ticks);
  };
  sensors.throttling = amd_throttling([=] {
    rsmi_gpu_metrics_t metrics{};
    return succeeded(rsmi_dev_gpu_metrics_info_get(gpu, &metrics)) ? AmdThrottle::of(metrics, 0)
                                                                   : AmdThrottle();
  });
  return sensors;
}

}  // namespace

std::vector<AmdDie> list_amd_dies() {
  std::vector<AmdDie> dies;
  std::uint32_t count = 0;
  if (!succeeded(rsmi_init(0)) || !succeeded(rsmi_num_monitor_devices(&count))) return dies;
  for (std::uint32_t gpu = 0; gpu < count; ++gpu) {
    AmdDie die;
    if (!succeeded(rsmi_dev_pci_id_get(gpu, &die.location))) continue;
    if (!succeeded(rsmi_dev_id_get(gpu, &die.model))) die.model = 0;
    if (!succeeded(rsmi_dev_ecc_enabled_get(gpu, &die.ecc_blocks))) die.ecc_blocks = 0;
    if (char serial[96] = {}; succeeded(rsmi_dev_serial_number_get(gpu, serial, sizeof serial - 1)))
      die.serial = serial;
    die.sensors = sensors_of(gpu);
    dies.push_back(die);
  }
  return dies;
}

}  // namespace minimove::driver
