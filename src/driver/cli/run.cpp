#include <iostream>

#include "driver/cli/commands.hpp"
#include "driver/model/settings.hpp"
#include "driver/rocm/dialect.hpp"
#include "driver/run/worker.hpp"
#include "driver/support/signals.hpp"

namespace minimove::driver {
namespace {

void list_cases(const Deck& deck) {
  for (const Case& c : deck.cases) {
    std::cout << one_line(c.name) << '\t' << c.function->name << '\t' << name_of(c.precision) << '\t'
              << name_of(c.variant) << '\t' << describe(c)
              << (c.skip.empty() ? "" : "\tskipped: " + one_line(c.skip)) << '\n';
  }
  std::cout << deck.cases.size() << (deck.cases.size() == 1 ? " case" : " cases") << "; deck SHA-256 "
            << describe_deck(deck).sha256 << '\n';
}

}  // namespace

int run_command(const DeckOptions& decks, const RunOptions& options, bool dry_run,
                const Invocation& invocation) {
  const std::unique_ptr<Link> link = make_link();
  Deck deck;
  std::unique_ptr<Collector> collector;
  std::string message;
  const int prepared = status_of(
      [&] {
        deck = load_any_deck(decks);
        if (link->rank == 0) collector = std::make_unique<Collector>(deck, options, link->hosts);
        return exit_ok;
      },
      message);
  if (const int status = link->agree(prepared, message); status != exit_ok) return status;
  if (dry_run) {
    if (link->rank == 0) list_cases(deck);
    return exit_ok;
  }
  catch_stop_signals();
  link->open(std::move(collector), options.timeout);
  return run_rank(deck, options, invocation, *link);
}

}  // namespace minimove::driver
