#include <filesystem>

#include "bench/cli/commands.hpp"
#include "bench/rocm/bench.hpp"
#include "judge/cli/flags.hpp"

namespace minimove::driver {
namespace {

constexpr const char* deck_primer =
    R"(A deck is YAML. Any list is a sweep, lists multiply, and paths are relative to the deck:

  defaults: {precision: f64_r, variant: [baseline, tuned]}
  cases:
    - {function: swap, n: [1000, 2^24], incx: 1, incy: -2}
    - {function: [set_vector, get_vector], n: 1e7, host_memory: [pageable, pinned]}
    - {function: hybmv, matrix: {kind: stencil27, grid: 64}, trans: [N, T]}
    - {function: hybmv, matrix: {file: a.mtx}}
    - {function: inverse_permutation, n: 2^24, pattern: random}

rocBLAS and rocSPARSE test decks run as they are. Under mpirun or srun, each rank takes one device.)";

constexpr const char* no_ceiling_help = "Leave out the ceiling, which is too large for an emulator";

void add_run_flags(CLI::App& run, DeckOptions& decks, RunOptions& options, bool& dry_run) {
  const auto add_repeatable = [&](const char* flag, Names& values, const char* type, const char* help) {
    run.add_option(flag, values, help)->allow_extra_args(false)->type_name(type);
  };
  run.footer(deck_primer);
  run.add_option("DECK", decks.paths,
                 "Decks, matrix files such as a.mtx or a.npz, or - for the standard input")
      ->required()
      ->type_name("");
  CLI::Option* json =
      run.add_option("--json", options.json, "Write the result file, after every case")->type_name("FILE");
  run.add_option("--csv", options.csv, "Write one row for each result")->type_name("FILE");
  run.add_option("--junit", options.junit, "Write a JUnit report")->type_name("FILE");
  add_repeatable("--filter", decks.filters, "TEXT",
                 "Run only the cases whose name or function contains TEXT");
  add_repeatable("--category", decks.categories, "NAME", "Run only the cases of this category");
  add_repeatable("--set", decks.settings, "KEY=VALUE",
                 "Set a key in every case that takes it: n=2^20, matrix.grid=50");
  add_folder_flags(run, decks);
  run.add_option("--tuning", options.tuning_file,
                 "Give the tuned variant the launch parameters that tune found")
      ->check(named)
      ->type_name("FILE");
  run.add_flag("--explain", options.explain, "Say why each tuned product is as fast as it is");
  run.add_flag("--dry-run", dry_run, "Check the decks and list their cases, without running any");
  run.add_flag("--no-ceiling", decks.no_ceiling, no_ceiling_help);
  CLI::Option* resume =
      run.add_flag("--resume", options.resume, "Go on from the result file, if it is unfinished")
          ->needs(json);
  add_quantity(run, "--duration", options.duration, time_units,
               "Repeat and re-verify for this long (90, 30m, 2h), and fail on drift")
      ->type_name("TIME")
      ->excludes(resume);
  run.add_option("--hosts", options.hosts_file, "Fail if a host in this list is missing")->type_name("FILE");
  add_quantity(run, "--timeout", options.timeout, time_units,
               "Give up on an MPI rank that is silent for this long (10m)")
      ->type_name("TIME");
}

void add_tune_flags(CLI::App& tune, TuneOptions& options) {
  tune.add_option("--json", options.json, "Write the tuning, for run --tuning")
      ->required()
      ->check(named)
      ->type_name("FILE");
  tune.add_option("--from", options.from, "Start from this tuning, or from a row of the table, such as cdna")
      ->type_name("FILE|ROW");
  add_quantity(tune, "--time-limit", options.seconds, time_units, "Start no candidate after this long (9m)")
      ->type_name("TIME");
  tune.add_option("--size", options.bytes,
                  "The working set of the large cases (64K, 2G); by default, to suit the device")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(4096.0, 64e9).description(""))
      ->type_name("BYTES");
}

int run_subcommand(const Names& arguments, const Invocation& invocation) {
  DeckOptions decks;
  RunOptions options;
  TuneOptions tune_options;
  bool dry_run = false;
  return parse_and_run(arguments, [&](CLI::App& app, Actions& actions) {
    CLI::App& run = *app.add_subcommand("run", "Run decks, or the product on matrix files");
    add_run_flags(run, decks, options, dry_run);
    actions[&run] = [&] { return run_command(decks, options, dry_run, invocation); };
    CLI::App& tune =
        *app.add_subcommand("tune", "Search for the launch parameters that are fastest on this device");
    add_tune_flags(tune, tune_options);
    actions[&tune] = [&] { return tune_command(tune_options, invocation); };
    CLI::App& info = *app.add_subcommand("info", "Describe this build and this machine");
    info.add_flag("--no-ceiling", decks.no_ceiling, no_ceiling_help);
    actions[&info] = [&] { return info_command(!decks.no_ceiling, invocation); };
    app.add_subcommand("rocblas-bench", "Take rocblas-bench's flags, and print as it does");
    app.add_subcommand("rocsparse-bench", "Take rocsparse-bench's flags, and print as it does");
  });
}

int dispatch(const std::string& program, Names arguments, Invocation invocation) {
  const auto own = std::stable_partition(arguments.begin(), arguments.end(), [](const std::string& word) {
    return word.rfind("--kokkos-", 0) != 0;
  });
  invocation.kokkos_flags.assign(own, arguments.end());
  arguments.erase(own, arguments.end());
  if (program == "rocblas-bench" || program == "rocsparse-bench")
    arguments.insert(arguments.begin(), program);
  const std::string command = arguments.empty() ? "" : arguments[0];
  if (arguments.size() == 2 && arguments[1] == "--version") return run_subcommand({"--version"}, invocation);
  if (command == "rocblas-bench")
    return rocblas_bench_command({arguments.begin() + 1, arguments.end()}, invocation);
  if (command == "rocsparse-bench")
    return rocsparse_bench_command({arguments.begin() + 1, arguments.end()}, invocation);
  if (command.empty() && contains(invocation.kokkos_flags, "--kokkos-help"))
    return info_command(true, invocation);
  return run_subcommand(arguments, invocation);
}

}  // namespace

int driver_main(int argc, char** argv, const Tamper& tamper) {
  return as_main([&] {
    return dispatch(std::filesystem::path(argv[0]).filename(), {argv + 1, argv + argc}, {{}, tamper});
  });
}

}  // namespace minimove::driver
