#include "bench/device/provenance.hpp"

#include "bench/device/arithmetic.hpp"
#include "bench/device/device.hpp"
#include "bench/device/query.hpp"
#include "bench/host/host.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "common/support/build_info.hpp"

namespace minimove::driver {
namespace {

/// The only variables that a result file holds: any other might be a secret.
auto named_environment() {
  std::vector<std::pair<std::string, std::string>> values;
  for (const char* name :
       {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY", "CUDA_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK", "HSA_ENABLE_SDMA", "SLURM_JOB_ID",
        "MPICH_GPU_SUPPORT_ENABLED", "FI_CXI_RX_MATCH_MODE"}) {
    if (const char* value = std::getenv(name)) values.emplace_back(name, value);
  }
  return values;
}

Device placed_gpu(const Cpus& cpus, Sensors& sensors) {
  Device device = device::query_gpu();
  Gpu& gpu = device.gpu.value();
  if (!gpu.pci_address.empty()) {
    sensors = open_gpu_sensors(gpu.pci_address);
    gpu.numa_domains = host_topology().domains_of(host_topology().cpus_next_to(gpu.pci_address));
    gpu.far_from_cpus = is_far(host_topology(), gpu.pci_address, cpus);
  }
  if (!gpu.ecc) gpu.ecc = sensors.ecc;
  gpu.kernel_driver = sensors.kernel_driver;
  return device;
}

Device cpus_as_device(const Cpus& cpus, int local_ranks, Sensors& sensors) {
  sensors = open_cpu_sensors(cpus);
  return {host::cpu_model(), "cpus " + host::cpu_list(cpus), host::memory_bytes() / local_ranks,
          host::cache_bytes(), host::cpu_mhz()};
}

}  // namespace

System describe_system(int local_ranks, Sensors& sensors) {
  const device::KokkosFacts kokkos = device::query_kokkos();
  // A GPU's runtime has threads of its own, which it may let run anywhere.
  const Cpus cpus = device::is_gpu() ? host::granted_cpus() : host::thread_cpus();
  System system;
  system.build = {build_info.version, build_info.commit, build_info.dirty, build_info.compiler,
                  build_info.flags,   build_info.peers,  kokkos.version,   kokkos.backend,
                  kokkos.options,     loose_arithmetic()};
  system.host = host::name();
  system.os = host::kernel();
  system.cpu = {host::cpu_model(),
                kokkos.host_backend,
                kokkos.host_threads,
                host::cpu_list(cpus),
                host_topology().domains_of(cpus),
                host::memory_bytes()};
  system.device = device::is_gpu() ? placed_gpu(cpus, sensors) : cpus_as_device(cpus, local_ranks, sensors);
  system.device.serial = sensors.serial;
  if (const std::optional<EccCounts> counts = sensors.ecc_counts()) system.device.ecc_log = EccLog{*counts};
  system.sensors = sensors.source;
  system.dies_per_energy_counter = sensors.dies;
  system.environment = named_environment();
  system.warnings = warnings_about(system, local_ranks);
  return system;
}

}  // namespace minimove::driver
