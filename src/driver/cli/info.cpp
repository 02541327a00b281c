#include <iostream>

#include "driver/cli/commands.hpp"
#include "driver/device/ceilings.hpp"
#include "driver/device/provenance.hpp"
#include "driver/host/placement.hpp"
#include "driver/host/warnings.hpp"
#include "driver/kernels/registry.hpp"

namespace minimove::driver {
namespace {

void print_fields(const Json& fields, const std::string& prefix) {
  for (const auto& [key, value] : fields.items()) {
    if (value.is_object()) {
      print_fields(value, prefix + key + ".");
    } else {
      std::cout << fmt::format("{:<28} ", (prefix + key))
                << (value.is_string() ? value.get<std::string>() : dump(value)) << '\n';
    }
  }
}

}  // namespace

int info_command(bool ceiling, const Invocation& invocation) {
  const device::Session session(invocation.kokkos_flags, gpu_choice({host::granted_cpus()}, 0));
  Sensors sensors;
  Json system = describe_system(1, sensors);
  print_warnings(system);
  system.erase("warnings");
  if (ceiling) add_ceilings(system, true);
#ifdef MINIMOVE_HAVE_MPI
  system["mpi"] = "available";
#else
  system["mpi"] = "unavailable";
#endif
  Names functions;
  for (const Function& function : registry()) functions.push_back(function.name);
  system["functions"] = join(functions, " ");
  print_fields(system, "");
  return exit_ok;
}

}  // namespace minimove::driver
