#include <iostream>

#include "bench/cli/commands.hpp"
#include "bench/device/ceilings.hpp"
#include "bench/device/provenance.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "bench/kernels/launch.hpp"
#include "common/results/system.hpp"

namespace minimove::driver {

namespace {

void print_fields(const Json& fields, const std::string& prefix) {
  for (const auto& [key, value] : fields.items()) {
    if (value.is_object()) {
      print_fields(value, prefix + key + ".");
    } else {
      std::cout << fmt::format("{:<28} {}\n", prefix + key,
                               value.is_string() ? value.get<std::string>() : dump(value));
    }
  }
}

}  // namespace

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
  Json fields = encode(system);
  fields.erase("warnings");
  if (!ceiling) fields.erase("copy_gbytes_per_s");
  fields.update({{"mpi", mpi}, {"functions", join(functions, " ")}});
  print_fields(fields, "");
  return exit_ok;
}

}  // namespace minimove::driver
