#include "judge/cli/comparing_commands.hpp"

#include "judge/cli/flags.hpp"

namespace minimove::driver {

void add_comparing_commands(CLI::App& app, Actions& actions) {
  struct Options {
    std::string reference, fresh, bids, json;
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

  CLI::App* rank = app.add_subcommand("rank", "Order bids against a reference system");
  rank->add_option("BIDS", options->bids, "A YAML file that names the reference and the bids")
      ->required()
      ->check(named)
      ->type_name("");
  rank->add_option("--json", options->json, "Write the ranking to this file")
      ->check(named)
      ->type_name("FILE");
  actions[rank] = [options] { return rank_command(options->bids, options->json); };
}

}  // namespace minimove::driver
