#include "driver/cli/machine_commands.hpp"

#include "driver/cli/flags.hpp"

namespace minimove::driver {

void add_machine_commands(CLI::App&, Actions&) {}

}  // namespace minimove::driver
