#include <amd_smi/amdsmi.h>

#include "bench/host/amd_sensors.hpp"

namespace minimove::driver {
namespace {

bool ok(amdsmi_status_t status) { return status == AMDSMI_STATUS_SUCCESS; }

/// The library succeeds, and says "N/A", where it does not know.
std::string text_or(const std::string& text, const char* fallback) { return text == "N/A" ? fallback : text; }

/// list(&count, handles) is called for the count, and again for the handles.
template <class List>
std::vector<void*> handles_from(const List& list) {
  std::uint32_t count = 0;
  std::vector<void*> handles(ok(list(&count, nullptr)) ? count : 0);
  handles.resize(!handles.empty() && ok(list(&count, handles.data())) ? count : 0);
  return handles;
}

Sensors sensors_of(amdsmi_processor_handle gpu) {
  Sensors sensors;
  sensors.source = "AMD SMI";
  if (amdsmi_driver_info_t driver{}; ok(amdsmi_get_gpu_driver_info(gpu, &driver)))
    sensors.kernel_driver = text_or(driver.driver_version, "unavailable");
  sensors.joules = [=]() -> std::optional<double> {
    std::uint64_t ticks = 0, time = 0;
    float microjoules_a_tick = 0;
    if (!ok(amdsmi_get_energy_count(gpu, &ticks, &microjoules_a_tick, &time))) return std::nullopt;
    return 1e-6 * microjoules_a_tick * static_cast<double>(ticks);
  };
  sensors.throttling = amd_throttling([=] {
    amdsmi_gpu_metrics_t metrics{};
    return ok(amdsmi_get_gpu_metrics_info(gpu, &metrics)) ? AmdThrottle::of(metrics, 0) : AmdThrottle();
  });
  return sensors;
}

}  // namespace

std::vector<AmdDie> list_amd_dies() {
  std::vector<AmdDie> dies;
  if (!ok(amdsmi_init(AMDSMI_INIT_AMD_GPUS))) return dies;
  for (void* socket : handles_from(amdsmi_get_socket_handles)) {
    const auto list = [&](std::uint32_t* count, void** gpus) {
      return amdsmi_get_processor_handles(socket, count, gpus);
    };
    for (void* gpu : handles_from(list)) {
      AmdDie die;
      if (!ok(amdsmi_get_gpu_bdf_id(gpu, &die.location))) continue;
      if (!ok(amdsmi_get_gpu_id(gpu, &die.model))) die.model = 0;
      if (!ok(amdsmi_get_gpu_ecc_enabled(gpu, &die.ecc_blocks))) die.ecc_blocks = 0;
      if (amdsmi_board_info_t board{}; ok(amdsmi_get_gpu_board_info(gpu, &board)))
        die.serial = text_or(board.product_serial, "");
      die.sensors = sensors_of(gpu);
      dies.push_back(die);
    }
  }
  return dies;
}

}  // namespace minimove::driver
