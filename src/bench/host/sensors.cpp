#include "bench/host/sensors.hpp"

#include <vector>

#include "bench/host/amd_sensors.hpp"
#include "bench/host/nvml.hpp"
#include "bench/host/sysfs_sensors.hpp"
#include "common/support/input_file.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {

Sensors open_rapl(const std::string& folder) {
  struct Package {
    std::string counter;
    double range, last, wraps;
  };
  const auto read = [](const std::string& path) {
    return 1e-6 * std::strtod(system_file(path).c_str(), nullptr);
  };
  std::vector<Package> packages;
  for (int index = 0;; ++index) {
    const std::string zone = fmt::format("{}/intel-rapl:{}/", folder, index);
    if (system_file(zone + "energy_uj").empty()) break;
    if (system_file(zone + "name").rfind("package", 0) != 0) continue;
    packages.push_back({zone + "energy_uj", read(zone + "max_energy_range_uj"), 0, 0});
  }
  Sensors sensors;
  if (packages.empty()) return sensors;
  sensors.source = "RAPL";
  sensors.joules = [=]() mutable {
    double total = 0;
    for (Package& package : packages) {
      const double now = read(package.counter);
      if (now < package.last) ++package.wraps;
      package.last = now;
      total += now + package.wraps * package.range;
    }
    return total;
  };
  return sensors;
}

Sensors open_cpu_sensors(const Cpus& cpus) {
  Sensors sensors = open_rapl("/sys/class/powercap");
  add_cpu_files(sensors, "/sys", cpus);
  return sensors;
}

Sensors open_gpu_sensors(const std::string& pci_address) {
  Sensors sensors;
#ifdef MINIMOVE_HAVE_SMI
  sensors = amd_sensors(list_amd_dies(), pci_address);
#endif
  if (sensors.source == "unavailable") sensors = nvml_sensors(installed_nvml(), pci_address);
  add_gpu_files(sensors, "/sys", pci_address);
  return sensors;
}

}  // namespace minimove::driver
