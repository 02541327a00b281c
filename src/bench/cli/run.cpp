#include <iostream>

#include "bench/cli/commands.hpp"
#include "bench/host/kokkos_flags.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/run/worker.hpp"
#include "common/deck/deck.hpp"
#include "common/model/settings.hpp"
#include "common/results/run_file.hpp"
#include "common/support/build_info.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

void list_cases(const Deck& deck, const DeckFacts& facts) {
  for (const Case& c : deck.cases) {
    std::cout << one_line(c.name) << '\t' << c.function->name << '\t' << name_of(c.precision) << '\t'
              << name_of(c.variant) << '\t' << describe(c)
              << (c.skip.empty() ? "" : "\tskipped: " + one_line(c.skip)) << '\n';
  }
  std::cout << deck.cases.size() << (deck.cases.size() == 1 ? " case" : " cases") << "; deck SHA-256 "
            << facts.sha256 << '\n';
}

/// All that the ranks must have in common: each thing, such as "the flag --csv", and then its value. Left out
/// are the flags that say only where a rank finds its files or its GPU.
Names common_settings(const Deck& deck, const DeckFacts& facts, const DeckOptions& decks,
                      const RunOptions& options, bool dry_run, const Invocation& invocation) {
  Names settings;
  const auto add = [&](const std::string& what, const auto& value) {
    settings.insert(settings.end(), {what, fmt::to_string(value)});
  };
  const BuildInfo& build = build_info;
  add("the build's revision",
      fmt::format("{} {}{}", build.version, build.commit, build.dirty ? ", modified" : ""));
  add("the build's compiler", build.compiler);
  add("the build's compiler options", build.flags);
  add("the build's peers", build.peers);
  add("the build's program file", "SHA-256 " + sha256_of_file("/proc/self/exe"));
  add("the flag --filter", join(decks.filters, ", "));
  add("the flag --category", join(decks.categories, ", "));
  add("the flag --set", join(decks.settings, ", "));
  add("the flag --no-ceiling", decks.no_ceiling);
  add("the flag --dry-run", dry_run);
  add("the flag --explain", options.explain);
  add("the flag --json", options.json);
  add("the flag --csv", options.csv);
  add("the flag --junit", options.junit);
  add("the flag --resume", options.resume);
  add("the flag --duration", options.duration);
  add("the flag --timeout", options.timeout);
  add("the flag --kokkos-*", join(without_device_choice(invocation.kokkos_flags), " "));
  add("the input file of the flag --tuning", options.tuning ? "SHA-256 " + options.tuning->sha256 : "");
  add("the flag --hosts", options.hosts_file);
  add("the deck", fmt::format("{} {}, SHA-256 {}", deck.cases.size(),
                              deck.cases.size() == 1 ? "case" : "cases", facts.sha256));
  add("the deck's 'ceiling'", deck.ceiling);
  std::set<std::pair<std::string, std::string>> files;
  for (const FileHash& input : facts.inputs) files.emplace(input.file, input.sha256);
  add("the number of input files", files.size());
  for (const auto& [file, hash] : files) add("the input file " + quote(file), "SHA-256 " + hash);
  return settings;
}

void require_same_settings(const Names& own, const Names& of_rank_0) {
  for (size_t i = 0; i < own.size(); i += 2) {
    const std::string other = i < of_rank_0.size() && of_rank_0[i] == own[i] ? of_rank_0[i + 1] : "";
    const auto shown = [](const std::string& value) { return value.empty() ? "none" : one_line(value); };
    if (own[i + 1] != other)
      throw InputError(fmt::format("{} differs from rank 0's: {} here, and {} there", own[i],
                                   shown(own[i + 1]), shown(other)));
  }
}

void claim_outputs(const Deck& deck, const RunOptions& options) {
  Names inputs = input_files(deck);
  inputs.insert(inputs.end(), deck.files.begin(), deck.files.end());
  inputs.insert(inputs.end(), {options.tuning_file, options.hosts_file});
  Outputs outputs(inputs);
  for (const std::string& path : {options.json, options.csv, options.junit}) outputs.claim(path);
  for (const Case& c : deck.cases) {
    try {
      for (const std::string& file : files_of(c, slot::File::Use::written)) outputs.claim(c.path(file));
    } catch (const InputError& error) {
      throw InputError(c.where, fmt::format("'save': {}", error.what()));
    }
  }
  if (options.resume && is_stream(options.json))
    throw InputError(Location(options.json), "cannot be resumed: it is a device, a pipe or a descriptor");
}

/// Every rank does `work`, and all get the status of the first on which it throws.
int on_all_ranks(Control& control, const std::function<void()>& work) {
  std::string message;
  const int status = status_of(
      [&] {
        work();
        return exit_ok;
      },
      message);
  return control.agree(status, message);
}

}  // namespace

int run_command(const DeckOptions& decks, RunOptions options, bool dry_run, const Invocation& invocation) {
  const std::unique_ptr<Control> control = make_control(options.timeout, invocation.kokkos_flags);
  Deck deck;
  DeckFacts facts;
  Names settings;
  const auto read_inputs = [&] {
    check_kokkos_settings(invocation.kokkos_flags);
    deck = load_deck(decks);
    if (!options.tuning_file.empty()) {
      options.tuning = read_tuning_file(options.tuning_file);
      check_tuning(options.tuning->tuning, Location(options.tuning_file));
    }
    facts = describe_deck(deck);
    if (!control->alone) settings = common_settings(deck, facts, decks, options, dry_run, invocation);
  };
  if (const int status = on_all_ranks(*control, read_inputs); status != exit_ok) return status;

  const std::string of_rank_0 = control->broadcast(pack(settings));
  const auto compare_settings = [&] { require_same_settings(settings, unpack<Names>(of_rank_0)); };
  if (const int status = on_all_ranks(*control, compare_settings); status != exit_ok) return status;

  std::unique_ptr<Collector> collector;
  const auto take_outputs = [&] {
    if (control->rank != 0) return;
    claim_outputs(deck, options);
    const bool locks = !dry_run && !options.json.empty() && !is_stream(options.json);
    collector = std::make_unique<Collector>(deck, facts, options, control->hosts,
                                            locks ? std::make_unique<OutputLock>(options.json) : nullptr);
  };
  if (const int status = on_all_ranks(*control, take_outputs); status != exit_ok) return status;
  if (dry_run) {
    if (control->rank == 0) list_cases(deck, facts);
    return exit_ok;
  }
  catch_stop_signals();
  control->open(std::move(collector));
  return run_rank(deck, options, invocation, *control);
}

}  // namespace minimove::driver
