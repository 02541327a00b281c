#include "judge/cli/program.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <iostream>

#include "common/deck/deck.hpp"
#include "common/support/build_info.hpp"
#include "judge/cli/flags.hpp"

namespace minimove::driver {
namespace {

constexpr const char* overview = R"(Start with:  minimove run inputs/quick.yaml
Flags that begin with --kokkos-, such as --kokkos-num-threads=8, go to Kokkos.
Exit status: 0 the verdict is pass; 1 it is fail; 2 bad input or usage; 3 the machine cannot run it.)";

/// A pipe fails only when its reader has gone, as `head` does once it has what it wants.
bool lost_standard_output() {
  struct stat output {};
  return !std::cout.flush() && (fstat(STDOUT_FILENO, &output) != 0 || !S_ISFIFO(output.st_mode));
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
  app.footer(overview);
  app.set_version_flag("--version", fmt::format("miniMove {} {}", build_info.version, build_info.commit));
  Actions actions;
  add_bench_commands(app, actions);
  add_audit_command(app, actions);
  add_machine_commands(app, actions);
  add_comparing_commands(app, actions);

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
