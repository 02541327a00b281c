#include "judge/cli/machine_commands.hpp"

#include "judge/cli/flags.hpp"

namespace minimove::driver {

void add_machine_commands(CLI::App& app, Actions& actions) {
  struct Options {
    Names results;
    std::string json;
    double tolerance = -1;
  };
  const auto options = std::make_shared<Options>();
  const auto not_output = [](const std::string& path) {
    return path == "-" ? "'-' is no file name here, since the table takes the standard output" : named(path);
  };
  CLI::App* merge =
      app.add_subcommand("merge", "Join the result files of one deck into that of a whole machine");
  merge->add_option("RESULT", options->results, "Result files; where a host is in several, the last counts")
      ->required()
      ->check(named)
      ->type_name("");
  merge->add_option("--json", options->json, "Write the machine's result file")
      ->required()
      ->check(not_output)
      ->type_name("FILE");
  actions[merge] = [options] { return merge_command(options->results, options->json); };

  CLI::App* trend =
      app.add_subcommand("trend", "Name the devices that declined, vanished or were replaced over many runs");
  trend->add_option("RESULT", options->results, "Result files of one machine, in any order")
      ->required()
      ->check(named)
      ->type_name("");
  trend->add_option("--json", options->json, "Write each device's history")
      ->check(not_output)
      ->type_name("FILE");
  add_quantity(*trend, "--tolerance", options->tolerance, {{'%', 1}},
               "A rate may fall by this much (5); more where it is noisy")
      ->type_name("PERCENT");
  actions[trend] = [options] {
    return trend_command(options->results, options->json,
                         options->tolerance < 0 ? std::nullopt : std::optional(options->tolerance / 100));
  };
}

}  // namespace minimove::driver
