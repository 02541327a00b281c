#include "judge/cli/program.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <filesystem>
#include <iostream>

#include "common/support/build_info.hpp"
#include "judge/cli/commands.hpp"
#include "judge/cli/flags.hpp"

namespace minimove::driver {
namespace {

constexpr const char* overview = R"(Start with:  minimove run {}
Or time your own matrix:  minimove run a.mtx --explain
Flags that begin with --kokkos-, such as --kokkos-num-threads=8, go to Kokkos.
Exit status: 0 the verdict is pass; 1 it is fail; 2 bad input or usage; 3 the machine cannot run it.)";

/// A pipe fails only when its reader has gone, as `head` does once it has what it wants.
bool lost_standard_output() {
  struct stat output {};
  return !std::cout.flush() && (fstat(STDOUT_FILENO, &output) != 0 || !S_ISFIFO(output.st_mode));
}

void add_judge_commands(CLI::App& app, JudgeOptions& options, Actions& actions) {
  CLI::App* command = nullptr;
  const auto add_command = [&](const char* name, const char* help, int (*action)(const JudgeOptions&)) {
    command = app.add_subcommand(name, help);
    actions[command] = [action, &options] { return action(options); };
  };
  const auto add_inputs = [&](const char* name, const char* help) {
    return command->add_option(name, options.inputs, help)->required()->check(named)->type_name("");
  };
  const auto add_file = [&](const char* flag, std::string& path, const char* help) {
    return command->add_option(flag, path, help)->check(named)->type_name("FILE");
  };
  const auto add_tolerance = [&](const char* help) {
    add_quantity(*command, "--tolerance", options.tolerance, {{'%', 1}}, help)->type_name("PERCENT");
  };

  add_command("audit", "Work out a result file's figures again, and judge it", audit_command);
  add_inputs("RESULT", "A result file")->expected(1);
  add_file("--contract", options.contract, "Hold the run to these terms");
  add_file("--json", options.json, "Write the verdict and its findings");
  add_file("--junit", options.junit, "Write the findings as a JUnit report");
  add_file("--bad-hosts", options.bad_hosts, "List each host that a failing finding names");
  add_folder_flags(*command, options.folders);

  add_command("merge", "Join the result files of one deck into that of a whole machine", merge_command);
  add_inputs("RESULT", "Result files, in any order; a host's latest attempt counts");
  add_file("--json", options.json, "Write the machine's result file")->required();
  add_file("--repaired", options.repaired, "Clear the earlier wrong results of the hosts in this list");

  add_command("trend", "Follow each device of a machine through many runs", trend_command);
  add_inputs("RESULT", "Result files of one machine, in any order");
  add_file("--json", options.json, "Write each device's history");
  add_tolerance("A rate may fall by this much (5); more where it is noisy");

  add_command("compare", "Compare two result files, case by case", compare_command);
  add_inputs("RESULT", "The result file to compare against, and then the one to judge")->expected(2);
  add_tolerance("Changes up to this size count as the same (5)");

  add_command("rank", "Order bids against a reference system", rank_command);
  add_inputs("BIDS", "A YAML file that names the reference and the bids")->expected(1);
  add_file("--contract", options.contract, "Hold each bid to these terms");
  add_file("--json", options.json, "Write the ranking to this file");
  add_folder_flags(*command, options.folders);
}

}  // namespace

void add_folder_flags(CLI::App& command, DeckOptions& decks) {
  command
      .add_option("-I,--include-dir", decks.include_directories,
                  "Look here too for the files that a deck includes")
      ->allow_extra_args(false)
      ->type_name("DIR");
  command
      .add_option("--matrices-dir", decks.matrices_directory,
                  "The folder of matrix files that are not beside the deck")
      ->type_name("DIR");
}

int parse_and_run(Names arguments, const std::function<void(CLI::App&, Actions&)>& add_bench_commands) {
  CLI::App app(
      "miniMove verifies and times four data-movement kernels: host-device transfer, swap, HYB SpMV "
      "and\npermutation inversion.",
      "minimove");
  std::error_code ignored;
  const std::filesystem::path bin = std::filesystem::canonical("/proc/self/exe", ignored).parent_path();
  app.footer(fmt::format(
      overview, one_line(std::filesystem::weakly_canonical(bin / MINIMOVE_FIRST_DECK, ignored).string())));
  app.set_version_flag("--version", fmt::format("miniMove {} {}", build_info.version, build_info.commit));
  Actions actions;
  add_bench_commands(app, actions);
  JudgeOptions options;
  add_judge_commands(app, options, actions);

  if (arguments.empty()) throw InputError("a subcommand is needed\n\n" + app.help());
  Names commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (arguments[0].rfind('-', 0) != 0 && !contains(commands, arguments[0])) {
    throw InputError(
        fmt::format("unknown subcommand {}; {}", quote(arguments[0]), suggest(arguments[0], commands)));
  }
  try {
    app.require_subcommand(1);
    std::reverse(arguments.begin(), arguments.end());
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ok : exit_bad_input;
  }
  return actions.at(app.get_subcommands().front())();
}

int status_of(const std::function<int()>& work, std::string& message) {
  try {
    return work();
  } catch (const InputError& error) {
    message = error.what();
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  return exit_cannot_run;
}

int as_main(const std::function<int()>& work) {
  // Ranks and devices share the standard error, so each line must leave in one write.
  std::setvbuf(stderr, nullptr, _IOLBF, BUFSIZ);
  std::cerr << std::nounitbuf;
  std::string message;
  const int status = status_of(work, message);
  if (!message.empty()) std::cerr << "minimove: " << escaped(message) << '\n';
  if (!lost_standard_output()) return status;
  std::cerr << "minimove: the standard output cannot be written\n";
  return status == exit_ok ? exit_cannot_run : status;
}

}  // namespace minimove::driver
