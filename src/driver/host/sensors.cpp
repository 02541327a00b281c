#include "driver/host/sensors.hpp"

#include <dlfcn.h>

#include <vector>

#include "driver/host/amd_sensors.hpp"
#include "driver/support/input_file.hpp"
#include "driver/support/text.hpp"

namespace minimove::driver {
namespace {

/// NVML comes with the driver, not the toolkit, so it is opened when the program runs. Its calls return 0
/// on success.
class Nvml {
 public:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

 private:
  void* library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
};

std::string nvml_throttling(unsigned long long reasons) {
  const std::pair<unsigned, const char*> known[] = {{0x04, "power cap"},
                                                    {0x08, "hardware slowdown"},
                                                    {0x20, "thermal (software)"},
                                                    {0x40, "thermal (hardware)"},
                                                    {0x80, "power brake"}};
  Names names;
  for (const auto& [bit, name] : known) {
    if ((reasons & bit) != 0) names.emplace_back(name);
  }
  return names.empty() ? "none" : join(names, ", ");
}

Sensors open_nvml(const std::string& pci_bus_id) {
  Sensors sensors;
  const Nvml nvml;
  void* gpu = nullptr;
  if (!nvml.call("nvmlInit_v2") || !nvml.call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &gpu))
    return sensors;
  sensors.source = "NVML";
  if (char version[96] = {}; nvml.call("nvmlSystemGetDriverVersion", +version, 96U))
    sensors.kernel_driver = version;
  sensors.joules = [=]() -> std::optional<double> {
    unsigned long long millijoules = 0;
    if (!nvml.call("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules)) return std::nullopt;
    return 1e-3 * static_cast<double>(millijoules);
  };
  sensors.throttling = [=] {
    unsigned long long reasons = 0;
    return nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu, &reasons) ? nvml_throttling(reasons)
                                                                                 : "unavailable";
  };
  return sensors;
}

}  // namespace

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

Sensors open_sensors(const std::string& pci_bus_id) {
  if (pci_bus_id.empty()) return open_rapl("/sys/class/powercap");
#ifdef MINIMOVE_HAVE_SMI
  if (Sensors sensors = amd_sensors(list_amd_dies(), pci_bus_id); sensors.source != "unavailable")
    return sensors;
#endif
  return open_nvml(pci_bus_id);
}

}  // namespace minimove::driver
