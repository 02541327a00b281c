#include <iostream>

#include "bench/cli/commands.hpp"
#include "bench/host/kokkos_flags.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/ranks/terms.hpp"
#include "bench/run/outputs.hpp"
#include "bench/run/worker.hpp"
#include "common/model/settings.hpp"
#include "common/rocm/dialect.hpp"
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

/// Left out are the flags that say only where a rank finds its files or its GPU.
void add_flags(Terms& terms, const DeckOptions& decks, const RunOptions& options, bool dry_run,
               const Invocation& invocation) {
  terms.add_flag("--filter", join(decks.filters, ", "));
  terms.add_flag("--category", join(decks.categories, ", "));
  terms.add_flag("--set", join(decks.settings, ", "));
  terms.add_flag("--no-ceiling", decks.no_ceiling);
  terms.add_flag("--dry-run", dry_run);
  terms.add_flag("--json", options.json);
  terms.add_flag("--csv", options.csv);
  terms.add_flag("--junit", options.junit);
  terms.add_flag("--resume", options.resume);
  terms.add_flag("--duration", options.duration);
  terms.add_flag("--timeout", options.timeout);
  terms.add_flag("--kokkos-*", join(without_device_choice(invocation.kokkos_flags), " "));
  terms.add_file("--tuning", options.tuning_file);
  terms.add_file_of_rank_0("--hosts", options.hosts_file);
}

/// Every rank does `work`, and all get the status of the first on which it throws.
int on_all_ranks(Link& link, const std::function<void()>& work) {
  std::string message;
  const int status = status_of(
      [&] {
        work();
        return exit_ok;
      },
      message);
  return link.agree(status, message);
}

}  // namespace

int run_command(const DeckOptions& decks, RunOptions options, bool dry_run, const Invocation& invocation) {
  const std::unique_ptr<Link> link = make_link(options.timeout);
  Deck deck;
  DeckFacts facts;
  Terms terms;
  const auto read_inputs = [&] {
    check_kokkos_settings(invocation.kokkos_flags);
    deck = load_any_deck(decks);
    if (!options.tuning_file.empty()) {
      options.tuning = read_tuning_file(options.tuning_file);
      check_tuning(options.tuning->tuning, Location(options.tuning_file));
    }
    facts = describe_deck(deck);
    if (!link->alone) terms.add_build();
    add_flags(terms, decks, options, dry_run, invocation);
    terms.add_deck(deck, facts);
  };
  if (const int status = on_all_ranks(*link, read_inputs); status != exit_ok) return status;

  const std::string terms_of_rank_0 = link->broadcast(pack(terms.list()));
  const auto compare_terms = [&] { terms.require_same(unpack<Terms::List>(terms_of_rank_0)); };
  if (const int status = on_all_ranks(*link, compare_terms); status != exit_ok) return status;

  std::unique_ptr<Collector> collector;
  const auto take_outputs = [&] {
    if (link->rank != 0) return;
    check_outputs(deck, options, terms.inputs());
    const bool locks = !dry_run && !options.json.empty() && !is_stream(options.json);
    collector = std::make_unique<Collector>(deck, facts, options, link->hosts,
                                            locks ? std::make_unique<OutputLock>(options.json) : nullptr);
  };
  if (const int status = on_all_ranks(*link, take_outputs); status != exit_ok) return status;
  if (dry_run) {
    if (link->rank == 0) list_cases(deck, facts);
    return exit_ok;
  }
  catch_stop_signals();
  link->open(std::move(collector));
  return run_rank(deck, options, invocation, *link);
}

}  // namespace minimove::driver
