#include "driver/cli/machine_commands.hpp"

#include "driver/cli/flags.hpp"

namespace minimove::driver {

void add_machine_commands(CLI::App& app, Actions& actions) {
  const auto path = std::make_shared<std::string>();
  CLI::App* audit =
      app.add_subcommand("audit", "Recompute a result file's figures from its samples and its deck");
  audit->add_option("RESULT", *path, "A result file")->required()->type_name("");
  actions[audit] = [path] { return audit_command(*path); };
}

}  // namespace minimove::driver
