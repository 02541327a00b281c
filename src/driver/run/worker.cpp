#include "driver/run/worker.hpp"

#include <set>
#include <utility>

#include "driver/device/ceilings.hpp"
#include "driver/device/provenance.hpp"
#include "driver/host/placement.hpp"
#include "driver/host/warnings.hpp"
#include "driver/support/signals.hpp"

namespace minimove::driver {
namespace {

/// A soak keeps the first pass's samples and a trend of all the medians. A failure in any pass stays.
void merge_pass(Observed& kept, const Observed& latest, long pass) {
  if (!latest.ran()) {
    kept = latest;
    kept.state = State::failed;
    kept.reason = fmt::format("in pass {} of the soak: {}", pass, latest.reason);
  } else {
    kept.soak.add(statistics_of(latest.samples.seconds).median);
  }
}

/// Every rank meets the others the same number of times for a case, whatever becomes of the case on it.
Observed run_in_step(Runner& runner, const Case& c, bool wanted, Link& link) {
  bool met = false;
  const auto meet_once = [&] {
    if (!std::exchange(met, true)) link.meet();
  };
  Observed result = wanted ? runner.run(c, meet_once) : Observed();
  if (c.timing) meet_once();
  return result;
}

void run_passes(const Deck& deck, const RunOptions& options, const std::set<size_t>& done, Runner& runner,
                Link& link) {
  std::vector<Observed> soaked(options.duration > 0 ? deck.cases.size() : 0);
  long pass = 0;
  do {
    ++pass;
    for (size_t index = 0; index < deck.cases.size(); ++index) {
      if (done.count(index) != 0) continue;
      stop_if_asked();
      const bool wanted = pass == 1 || soaked[index].ran();
      const Observed latest = run_in_step(runner, deck.cases[index], wanted, link);
      if (wanted && !soaked.empty()) {
        if (pass == 1) soaked[index] = latest;
        if (pass > 1 || latest.ran()) merge_pass(soaked[index], latest, pass);
      }
      if (wanted) link.submit({index, soaked.empty() ? latest : soaked[index]});
      link.meet();
    }
  } while (link.another_pass());
}

}  // namespace

int run_rank(const Deck& deck, const RunOptions& options, const Invocation& invocation, Link& link) {
  std::string failure;
  try {
    const device::Session session(invocation.kokkos_flags, gpu_choice(link.neighbours, link.local_rank));
    Sensors sensors;
    System system = describe_system(link.local_ranks(), sensors);
    if (link.rank == 0) print_warnings(system);  // Now, since some of them explain a crash.
    link.meet();
    const bool timed =
        std::any_of(deck.cases.begin(), deck.cases.end(), [](const Case& c) { return c.timing; });
    if (deck.ceiling && (timed || !options.json.empty())) system.ceilings = measure_ceilings(system.device);
    const Welcome welcome = link.join(system);
    Runner runner(welcome.system.device, sensors, {link.local_ranks(), link.rank == 0, invocation.tamper});
    run_passes(deck, options, {welcome.done.begin(), welcome.done.end()}, runner, link);
  } catch (const Interrupted&) {
    failure = fmt::format(
        "stopped by signal {}{}", stop_signal(),
        options.json.empty() || options.duration > 0 ? "" : "; --resume goes on from the result file");
  } catch (const InputError& error) {
    if (link.alone) throw;
    failure = error.what();  // The other ranks must still hear from this one.
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const int status = link.close(failure);
  return stop_signal() != 0 && !failure.empty() ? 128 + stop_signal() : status;
}

}  // namespace minimove::driver
