// The program without the bench.
#include <CLI/CLI.hpp>

#include "common/support/errors.hpp"
#include "judge/cli/program.hpp"

int main(int argc, char** argv) {
  using namespace minimove::driver;
  const auto add_absent_commands = [](CLI::App& app, Actions& actions) {
    for (const char* name : {"run", "tune", "info", "rocblas-bench", "rocsparse-bench"}) {
      actions[app.add_subcommand(name, "Not in this build: it needs Kokkos")->prefix_command()] =
          [name]() -> int {
        throw MachineError(fmt::format(
            "{} needs Kokkos, and this build has only the judge, which reads result files. scripts/run "
            "builds the whole program; see docs/building.md",
            name));
      };
    }
  };
  return as_main([&] { return parse_and_run({argv + 1, argv + argc}, add_absent_commands); });
}
