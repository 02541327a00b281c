#include <cstring>

#include "bench/device/device.hpp"
#include "bench/device/provenance.hpp"
#include "bench/host/host.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "common/support/build_info.hpp"
#include "minimove/core/launch.hpp"

namespace minimove::driver {
namespace {

// A macro that is not defined expands to its own name.
#define MINIMOVE_TEXT(...) #__VA_ARGS__
#define MINIMOVE_EXPANDED_TEXT(macro) MINIMOVE_TEXT(macro)
#define MINIMOVE_KOKKOS_OPTION(name) \
  { #name, std::string_view("KOKKOS_ENABLE_" #name) != MINIMOVE_EXPANDED_TEXT(KOKKOS_ENABLE_##name) }

// clang-format off
std::vector<std::pair<std::string, bool>> kokkos_options() {
  return {
    MINIMOVE_KOKKOS_OPTION(DEBUG),
    MINIMOVE_KOKKOS_OPTION(DEBUG_BOUNDS_CHECK),
    MINIMOVE_KOKKOS_OPTION(ATOMICS_BYPASS),
    MINIMOVE_KOKKOS_OPTION(COMPLEX_ALIGN),
    MINIMOVE_KOKKOS_OPTION(AGGRESSIVE_VECTORIZATION),
    MINIMOVE_KOKKOS_OPTION(TUNING),
    MINIMOVE_KOKKOS_OPTION(HWLOC),
    MINIMOVE_KOKKOS_OPTION(IMPL_VIEW_LEGACY),
#if defined(KOKKOS_ENABLE_HIP)
    MINIMOVE_KOKKOS_OPTION(IMPL_HIP_MALLOC_ASYNC),
    MINIMOVE_KOKKOS_OPTION(IMPL_HIP_UNIFIED_MEMORY),
    MINIMOVE_KOKKOS_OPTION(HIP_RELOCATABLE_DEVICE_CODE),
    MINIMOVE_KOKKOS_OPTION(HIP_MULTIPLE_KERNEL_INSTANTIATIONS),
#elif defined(KOKKOS_ENABLE_CUDA)
    MINIMOVE_KOKKOS_OPTION(IMPL_CUDA_MALLOC_ASYNC),
    MINIMOVE_KOKKOS_OPTION(IMPL_CUDA_UNIFIED_MEMORY),
    MINIMOVE_KOKKOS_OPTION(CUDA_RELOCATABLE_DEVICE_CODE),
    MINIMOVE_KOKKOS_OPTION(CUDA_UVM),
#endif
  };
}
// clang-format on

/// Read from memory, so that no compiler knows them.
struct ArithmeticTrial {
  float tiny, half, huge, one, five, nan;
  float subnormal, absorbed, third, nan_seen;
};

void try_arithmetic(ArithmeticTrial* t) {
  detail::for_each(
      device::queue().exec(), "minimove::driver::arithmetic", 1, KOKKOS_LAMBDA(int64_t) {
        const float huge = t->huge;
        const float nan = t->nan;
        t->subnormal = t->tiny * t->half;
        t->absorbed = (t->one + huge) - huge;
        t->third = t->five / 3;
        t->nan_seen = nan != nan ? 1 : 0;  // NOLINT(misc-redundant-expression)
      });
}

/// The host's own arithmetic may be as loose, so it compares only bits.
uint32_t bits_of_float(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// The ways in which this build's kernels depart from IEEE arithmetic. A kernel tries each, since a flag can
/// reach the compiler unseen: from a wrapper, a variable of its own, or Kokkos.
Names loose_arithmetic() {
  ArithmeticTrial trial{0x1p-126F, 0.5F, 0x1p100F, 1, 5};
  constexpr uint32_t quiet_nan = 0x7FC00000;
  std::memcpy(&trial.nan, &quiet_nan, sizeof quiet_nan);
  const auto memory = device::allocate(device::Space::device, "arithmetic", sizeof trial);
  device::upload(memory.get(), &trial, sizeof trial);
  try_arithmetic(reinterpret_cast<ArithmeticTrial*>(memory.get()));
  device::download(&trial, memory.get(), sizeof trial);
  Names found;
#ifdef __FAST_MATH__
  found.emplace_back("fast math is on");
#endif
  if (bits_of_float(trial.subnormal) == 0) found.emplace_back("subnormal numbers become 0");
  if (bits_of_float(trial.absorbed) != 0) found.emplace_back("sums are reordered");
  if (bits_of_float(trial.third) != 0x3FD55555) found.emplace_back("division is approximate");
  if (bits_of_float(trial.nan_seen) == 0) found.emplace_back("NaNs go unseen");
  return found;
}

/// The only variables that a result file holds: any other might be a secret.
auto named_environment() {
  std::vector<std::pair<std::string, std::string>> values;
  for (const char* name :
       {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_WAIT_POLICY", "CUDA_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK", "HSA_ENABLE_SDMA", "SLURM_JOB_ID",
        "MPICH_GPU_SUPPORT_ENABLED", "MPICH_OFI_NIC_POLICY", "FI_CXI_RX_MATCH_MODE"}) {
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
  gpu.partition = sensors.partition;
  gpu.ordinal_at_mpi_start = device::gpu_made_current();
  return device;
}

Device cpus_as_device(const Cpus& cpus, int local_ranks, Sensors& sensors) {
  sensors = open_cpu_sensors(cpus);
  return {host::cpu_model(), "cpus " + host::cpu_list(cpus), host::memory_bytes() / local_ranks,
          host::cache_bytes(), host::cpu_mhz()};
}

}  // namespace

System describe_system(int local_ranks, Sensors& sensors) {
  const std::string kokkos_version =
      fmt::format("{}.{}.{:02}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100);
  // A GPU's runtime has threads of its own, which it may let run anywhere.
  const Cpus cpus = device::is_gpu() ? host::granted_cpus() : host::thread_cpus();
  System system;
  system.build = {build_info.version, build_info.commit, build_info.dirty, build_info.compiler,
                  build_info.flags,   build_info.peers,  kokkos_version,   device::backend(),
                  kokkos_options(),   loose_arithmetic()};
  system.host = host::name();
  system.os = host::kernel();
  system.cpu = {host::cpu_model(),
                HostExec::name(),
                device::host_threads(),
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
