// The sensors of NVIDIA's GPUs.
#include "bench/host/sensors.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

struct Nvml {
  /// Whether the function is there, and has succeeded.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    void* function = lookup(name);
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  NvmlLookup lookup;
};

// The values and the layout of nvml.h.
constexpr int nvml_temperature_gpu = 0, nvml_clock_sm = 1, nvml_clock_mem = 2;
constexpr int nvml_corrected = 0, nvml_uncorrected = 1, nvml_volatile_ecc = 0;
constexpr int nvml_value_type_double = 0;
constexpr unsigned nvml_field_memory_temp = 82;

struct NvmlField {
  unsigned id, scope;
  long long timestamp, latency;
  int type, status;
  alignas(8) unsigned value;  ///< The low half of a union of a double and several integers.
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

Gauges nvml_gauges(const Nvml& nvml, void* gpu) {
  const auto read = [&](const char* name, int which) {
    unsigned value = 0;
    return nvml.call(name, gpu, which, &value) ? value : 0;
  };
  Gauges gauges;
  gauges.clock_mhz = read("nvmlDeviceGetClockInfo", nvml_clock_sm);
  gauges.memory_clock_mhz = read("nvmlDeviceGetClockInfo", nvml_clock_mem);
  gauges.celsius = read("nvmlDeviceGetTemperature", nvml_temperature_gpu);
  if (NvmlField field{nvml_field_memory_temp}; nvml.call("nvmlDeviceGetFieldValues", gpu, 1, &field) &&
                                               field.status == 0 && field.type != nvml_value_type_double)
    gauges.memory_celsius = field.value;
  return gauges;
}

std::optional<EccCounts> nvml_ecc_counts(const Nvml& nvml, void* gpu) {
  unsigned long long corrected = 0, uncorrected = 0;
  const char* name = "nvmlDeviceGetTotalEccErrors";
  if (!nvml.call(name, gpu, nvml_corrected, nvml_volatile_ecc, &corrected) ||
      !nvml.call(name, gpu, nvml_uncorrected, nvml_volatile_ecc, &uncorrected))
    return std::nullopt;
  return EccCounts{static_cast<std::int64_t>(corrected), static_cast<std::int64_t>(uncorrected)};
}

}  // namespace

Sensors nvml_sensors(const NvmlLookup& lookup, const std::string& pci_address) {
  Sensors sensors;
  const Nvml nvml{lookup};
  void* gpu = nullptr;
  if (!nvml.call("nvmlInit_v2") || !nvml.call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu))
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
  if (char serial[96] = {}; nvml.call("nvmlDeviceGetSerial", gpu, +serial, 95U)) sensors.serial = serial;
  sensors.gauges = [=] { return nvml_gauges(nvml, gpu); };
  sensors.ecc_counts = [=] { return nvml_ecc_counts(nvml, gpu); };
  return sensors;
}

}  // namespace minimove::driver
