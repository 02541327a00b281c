#include "driver/host/warnings.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

namespace minimove::driver {
namespace {

void warn_of_kokkos(const Json& system, Names& warnings) {
  const auto check = [&](const char* option, const char* harm) {
    if (!system.at("kokkos_options").value(option, false)) return;
    warnings.push_back(fmt::format("Kokkos {}; build it with -DKokkos_ENABLE_{}=OFF", harm, option));
  };
  check(
      "IMPL_HIP_MALLOC_ASYNC",
      "allocates with hipMallocAsync, which runs out of memory too soon before ROCm 7 and fails on ROCm 7.1");
  check("DEBUG_BOUNDS_CHECK", "checks every index, which slows every kernel");
  check("DEBUG", "makes its debug checks, which slows every launch");
  check("CUDA_UVM", "keeps device arrays in managed memory, which changes what is timed");
}

void warn_of_gpu_host(const Json& cpu, const Json& gpu, int local_ranks, Names& warnings) {
  if (cpu.at("backend") == "Serial") {
    warnings.emplace_back(
        "Kokkos has no host threads, so one core packs every transfer; build it with "
        "-DKokkos_ENABLE_OPENMP=ON");
  } else if (cpu.at("threads") == 1) {
    warnings.emplace_back(
        "one host thread packs every transfer; give each rank several cores, as with srun "
        "--cpus-per-task, and set OMP_NUM_THREADS to match");
  }
  const Json& far = gpu.at("far_from_cpus");
  if (far == true) {
    warnings.emplace_back(
        "the rank's cores are far from its GPU, which slows transfers; bind each rank to cores of a NUMA "
        "domain that has a GPU, and let it see every GPU or the nearest one");
  } else if (local_ranks > 1 && far == false &&
             cpu.at("numa_domains").size() > gpu.at("numa_domains").size()) {
    warnings.emplace_back(
        "the rank's cores reach beyond its GPU's NUMA domain; bind each rank to cores of that domain alone, "
        "as with srun --cpu-bind=cores and a smaller --cpus-per-task");
  } else if (local_ranks > 1 && far == "unknown" && gpu.at("visible") > 1) {
    warnings.emplace_back(
        "where the GPUs lie is not known, so a rank may have taken a far one; build with hwloc, "
        "or let the launcher choose, as with srun --gpu-bind=closest");
  }
}

}  // namespace

Names warnings_about(const Json& system, int local_ranks) {
  Names warnings;
  warn_of_kokkos(system, warnings);
  if (system.at("device").at("kind") == "gpu")
    warn_of_gpu_host(system.at("cpu"), system.at("device"), local_ranks, warnings);
  return warnings;
}

void print_warnings(const Json& system) {
  for (const Json& warning : system.at("warnings"))
    std::cerr << "minimove: warning: " << warning.get<std::string>() << '\n';
}

}  // namespace minimove::driver
