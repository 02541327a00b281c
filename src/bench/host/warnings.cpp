#include "bench/host/warnings.hpp"

#include <algorithm>
#include <iostream>

namespace minimove::driver {
namespace {

void warn_of_kokkos(const System& system, Names& warnings) {
  const auto check = [&](const char* option, const char* harm) {
    const auto& options = system.build.kokkos_options;
    if (std::count(options.begin(), options.end(), std::pair(std::string(option), true)) == 0) return;
    warnings.push_back(fmt::format("Kokkos {}; build it with -DKokkos_ENABLE_{}=OFF", harm, option));
  };
  check(
      "IMPL_HIP_MALLOC_ASYNC",
      "allocates with hipMallocAsync, which runs out of memory too soon before ROCm 7 and fails on ROCm 7.1");
  check("DEBUG_BOUNDS_CHECK", "checks every index, which slows every kernel");
  check("DEBUG", "makes its debug checks, which slows every launch");
  check("CUDA_UVM", "keeps device arrays in managed memory, which changes what is timed");
}

void warn_of_gpu_host(const HostCpu& cpu, const Gpu& gpu, int local_ranks, Names& warnings) {
  if (cpu.backend == "Serial") {
    warnings.emplace_back(
        "Kokkos has no host threads, so one core packs every transfer; build it with "
        "-DKokkos_ENABLE_OPENMP=ON");
  } else if (cpu.threads == 1) {
    warnings.emplace_back(
        "one host thread packs every transfer; give each rank several cores, as with srun "
        "--cpus-per-task, and set OMP_NUM_THREADS to match");
  }
  if (gpu.ordinal_at_mpi_start.value_or(gpu.ordinal) != gpu.ordinal) {
    warnings.emplace_back(
        "another GPU than the rank's was current when MPI started, so MPI may have taken a far network card; "
        "give the ranks of a NUMA domain consecutive numbers, or name each rank's GPU in KOKKOS_DEVICE_ID");
  }
  const std::optional<bool>& far = gpu.far_from_cpus;
  if (far == true) {
    warnings.emplace_back(
        "the rank's cores are far from its GPU, which slows transfers; bind each rank to cores of a NUMA "
        "domain that has a GPU, and let it see every GPU or the nearest one");
  } else if (local_ranks > 1 && far == false && cpu.numa_domains.size() > gpu.numa_domains.size()) {
    warnings.emplace_back(
        "the rank's cores reach beyond its GPU's NUMA domain; bind each rank to cores of that domain alone, "
        "as with srun --cpu-bind=cores and a smaller --cpus-per-task");
  } else if (local_ranks > 1 && !far && gpu.visible > 1) {
    warnings.emplace_back(
        "where the GPUs lie is not known, so a rank may have taken a far one; build with hwloc, "
        "or let the launcher choose, as with srun --gpu-bind=closest");
  }
}

}  // namespace

Names warnings_about(const System& system, int local_ranks) {
  Names warnings;
  warn_of_kokkos(system, warnings);
  if (system.device.gpu) warn_of_gpu_host(system.cpu, *system.device.gpu, local_ranks, warnings);
  return warnings;
}

void print_warnings(const System& system) {
  for (const std::string& warning : system.warnings) std::cerr << "minimove: warning: " << warning << '\n';
}

}  // namespace minimove::driver
