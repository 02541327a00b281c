#include "driver/cli/comparing_commands.hpp"

#include "driver/cli/flags.hpp"

namespace minimove::driver {

void add_comparing_commands(CLI::App& app, Actions& actions) {
  struct Options {
    std::string reference, fresh;
    double tolerance = 5;
  };
  const auto options = std::make_shared<Options>();
  CLI::App* compare = app.add_subcommand("compare", "Compare two result files, case by case");
  compare->add_option("REFERENCE", options->reference, "The result file to compare against")
      ->required()
      ->type_name("");
  compare->add_option("NEW", options->fresh, "The result file to judge")->required()->type_name("");
  add_quantity(*compare, "--tolerance", options->tolerance, {{'%', 1}},
               "Changes up to this size count as the same (5)")
      ->type_name("PERCENT");
  actions[compare] = [options] {
    return compare_command(options->reference, options->fresh, options->tolerance);
  };
}

}  // namespace minimove::driver
