#include "driver/device/provenance.hpp"

#include <nlohmann/json.hpp>

#include "driver/device/device.hpp"
#include "driver/device/query.hpp"
#include "driver/host/build_info.hpp"
#include "driver/host/host.hpp"
#include "driver/host/placement.hpp"
#include "driver/host/warnings.hpp"

namespace minimove::driver {
namespace {

/// The only variables that a result file holds: any other might be a secret.
Json named_environment() {
  Json values = Json::object();
  for (const char* name :
       {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY", "CUDA_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK", "HSA_ENABLE_SDMA", "SLURM_JOB_ID",
        "MPICH_GPU_SUPPORT_ENABLED", "FI_CXI_RX_MATCH_MODE"}) {
    if (const char* value = std::getenv(name)) values[name] = value;
  }
  return values;
}

Json or_unknown(const std::optional<bool>& fact) { return fact ? Json(*fact) : Json("unknown"); }

Json numa_domains(const Cpus& cpus) {
  const std::vector<int> domains = host_topology().domains_of(cpus);
  return domains.empty() ? Json("unknown") : Json(domains);
}

Json describe_gpu(const device::Facts& gpu, const Sensors& sensors, const Cpus& cpus) {
  return {
      {"kind", "gpu"},
      {"name", gpu.name},
      {"id", gpu.uuid.empty() ? gpu.pci_bus_id : gpu.pci_bus_id + " " + gpu.uuid},
      {"ordinal", gpu.ordinal},
      {"visible", gpu.visible},
      {"pci_address", lower(gpu.pci_bus_id)},
      {"numa_domains", numa_domains(host_topology().cpus_next_to(gpu.pci_bus_id))},
      {"far_from_cpus", or_unknown(is_far(host_topology(), gpu.pci_bus_id, cpus))},
      {"memory_bytes", gpu.memory_bytes},
      {"shares_host_memory", gpu.shares_host_memory},
      {"cache_bytes", gpu.cache_bytes},
      {"clock_mhz", gpu.clock_mhz},
      {"memory_clock_mhz", gpu.memory_clock_mhz},
      {"ecc", or_unknown(gpu.ecc ? gpu.ecc : sensors.ecc)},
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

Json describe_cpu_as_device(const Cpus& cpus, int local_ranks) {
  return {{"kind", "cpu"},
          {"name", host::cpu_model()},
          {"id", "cpus " + host::cpu_list(cpus)},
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
  // A GPU's runtime has threads of its own, which it may let run anywhere.
  const Cpus cpus = device::is_gpu() ? host::granted_cpus() : host::thread_cpus();
  sensors = open_sensors(facts.pci_bus_id);
  Json options = Json::object();
  for (const auto& [name, enabled] : facts.kokkos_options) options[name] = enabled;
  Json system{{"version", build_info.version},
              {"commit", build_info.commit},
              {"dirty", build_info.dirty},
              {"compiler", build_info.compiler},
              {"flags", build_info.flags},
              {"peers", build_info.peers},
              {"kokkos", facts.kokkos_version},
              {"kokkos_options", options},
              {"backend", facts.backend},
              {"host", host::name()},
              {"os", host::kernel()},
              {"cpu",
               {{"model", host::cpu_model()},
                {"backend", facts.host_backend},
                {"threads", facts.host_threads},
                {"binding", host::cpu_list(cpus)},
                {"numa_domains", numa_domains(cpus)},
                {"memory_bytes", host::memory_bytes()}}},
              {"device", device::is_gpu() ? describe_gpu(facts, sensors, cpus)
                                          : describe_cpu_as_device(cpus, local_ranks)},
              {"sensors", sensors.source},
              {"environment", named_environment()}};
  if (sensors.dies > 1) system["dies_per_energy_counter"] = sensors.dies;
  system["warnings"] = warnings_about(system, local_ranks);
  return system;
}

}  // namespace minimove::driver
