#include "driver/system/provenance.hpp"

#include <nlohmann/json.hpp>

#include "driver/system/build_info.hpp"
#include "driver/system/device.hpp"
#include "driver/system/device_query.hpp"
#include "driver/system/host.hpp"

namespace minimove::driver {
namespace {

/// The only variables that a result file holds: any other might be a secret.
Json named_environment() {
  Json values = Json::object();
  for (const char* name :
       {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY", "CUDA_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK", "HSA_ENABLE_SDMA", "SLURM_JOB_ID"}) {
    if (const char* value = std::getenv(name)) values[name] = value;
  }
  return values;
}

Json describe_gpu(const device::Facts& gpu, const Sensors& sensors) {
  return {
      {"kind", "gpu"},
      {"name", gpu.name},
      {"id", gpu.uuid.empty() ? gpu.pci_bus_id : gpu.pci_bus_id + " " + gpu.uuid},
      {"memory_bytes", gpu.memory_bytes},
      {"cache_bytes", gpu.cache_bytes},
      {"clock_mhz", gpu.clock_mhz},
      {"memory_clock_mhz", gpu.memory_clock_mhz},
      {"ecc", gpu.ecc},
      {"peak_gbytes_per_s", gpu.peak_gbytes_per_s > 0 ? Json(gpu.peak_gbytes_per_s) : Json("unavailable")},
      {"architecture", gpu.architecture},
      {"multiprocessors", gpu.multiprocessors},
      {"lanes", gpu.lanes},
      {"tuning", gpu.tuning},
      {"managed_memory", gpu.managed_memory},
      {"runtime_version", gpu.runtime_version},
      {"driver_version", gpu.driver_version},
      {"kernel_driver", sensors.kernel_driver}};
}

Json describe_cpu_as_device(const std::string& cpus, int local_ranks) {
  return {{"kind", "cpu"},
          {"name", host::cpu_model()},
          {"id", "cpus " + cpus},
          {"memory_bytes", host::memory_bytes() / local_ranks},
          {"cache_bytes", host::cache_bytes()},
          {"clock_mhz", host::cpu_mhz()},
          {"memory_clock_mhz", "unavailable"},
          {"ecc", "unavailable"},
          {"peak_gbytes_per_s", "unavailable"}};
}

}  // namespace

Json describe_system(int local_ranks, Sensors& sensors) {
  const device::Facts facts = device::query();
  const std::string cpus = host::cpu_list();
  sensors = open_sensors(facts.pci_bus_id);
  return {
      {"version", build_info.version},
      {"commit", build_info.commit},
      {"dirty", build_info.dirty},
      {"compiler", build_info.compiler},
      {"flags", build_info.flags},
      {"peers", build_info.peers},
      {"kokkos", facts.kokkos_version},
      {"backend", facts.backend},
      {"host", host::name()},
      {"os", host::kernel()},
      {"cpu",
       {{"model", host::cpu_model()},
        {"backend", facts.host_backend},
        {"threads", facts.host_threads},
        {"binding", cpus},
        {"memory_bytes", host::memory_bytes()}}},
      {"device", device::is_gpu() ? describe_gpu(facts, sensors) : describe_cpu_as_device(cpus, local_ranks)},
      {"sensors", sensors.source},
      {"environment", named_environment()}};
}

}  // namespace minimove::driver
