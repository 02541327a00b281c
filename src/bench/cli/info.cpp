#include <iostream>

#include "bench/cli/commands.hpp"
#include "bench/device/ceilings.hpp"
#include "bench/device/provenance.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "bench/kernels/launch.hpp"
#include "judge/output/info.hpp"

namespace minimove::driver {

int info_command(bool ceiling, const Invocation& invocation) {
  const device::Session session(invocation.kokkos_flags, gpu_choice({host::granted_cpus()}, 0));
  Sensors sensors;
  System system = describe_system(1, sensors);
  print_warnings(system);
  system.launch.parameters = launch_in_use().parameters;
  if (ceiling) system.ceilings = measure_ceilings(system.device);
#ifdef MINIMOVE_HAVE_MPI
  const char* mpi = "available";
#else
  const char* mpi = "unavailable";
#endif
  Names functions;
  for (const Function& function : registry()) functions.push_back(function.name);
  print_info(std::cout, system, {{"mpi", mpi}, {"functions", join(functions, " ")}});
  return exit_ok;
}

}  // namespace minimove::driver
