#include "driver/run/worker.hpp"

#include <set>

#include "driver/device/ceilings.hpp"
#include "driver/device/provenance.hpp"
#include "driver/host/placement.hpp"
#include "driver/host/warnings.hpp"
#include "driver/support/signals.hpp"

namespace minimove::driver {
namespace {

/// A soak keeps the first pass's samples and a trend of all the medians. A failure in any pass stays.
void merge_pass(Result& kept, const Result& latest, long pass) {
  if (!latest.ran()) {
    kept = latest;
    kept.state = State::failed;
    kept.reason = fmt::format("in pass {} of the soak: {}", pass, latest.reason);
  } else {
    kept.soak.add(statistics_of(latest.samples.seconds).median);
  }
}

/// Every rank meets the others the same number of times for a case, whatever becomes of the case on it.
Result run_in_step(Runner& runner, const Case& c, bool wanted, Link& link) {
  bool met = false;
  const auto meet_once = [&] {
    if (!std::exchange(met, true)) link.meet();
  };
  Result result = wanted ? runner.run(c, meet_once) : Result{c};
  if (c.timing) meet_once();
  return result;
}

void run_passes(const Deck& deck, const RunOptions& options, const std::set<size_t>& done,
                const Machine& machine, Runner& runner, Link& link) {
  std::vector<Result> soaked(options.duration > 0 ? deck.cases.size() : 0);
  long pass = 0;
  do {
    ++pass;
    for (size_t index = 0; index < deck.cases.size(); ++index) {
      if (done.count(index) != 0) continue;
      stop_if_asked();
      const bool wanted = pass == 1 || soaked[index].ran();
      const Result latest = run_in_step(runner, deck.cases[index], wanted, link);
      if (wanted && !soaked.empty()) {
        if (pass == 1) soaked[index] = latest;
        if (pass > 1 || latest.ran()) merge_pass(soaked[index], latest, pass);
      }
      if (wanted)
        link.submit(Record(record_of(soaked.empty() ? latest : soaked[index], index, link.rank, machine)));
      link.meet();
    }
  } while (link.another_pass());
}

}  // namespace

int run_rank(const Deck& deck, const RunOptions& options, const Names& kokkos_flags, const Tamper& tamper,
             Link& link) {
  std::string failure;
  try {
    const device::Session session(kokkos_flags, gpu_choice(link.neighbours, link.local_rank));
    Sensors sensors;
    Json system = describe_system(link.local_ranks(), sensors);
    if (link.rank == 0) print_warnings(system);  // Now, since some of them explain a crash.
    link.meet();
    const bool timed =
        std::any_of(deck.cases.begin(), deck.cases.end(), [](const Case& c) { return c.timing; });
    add_ceilings(system, deck.ceiling && (timed || !options.json.empty()));
    const Json welcome = link.join(system);
    const Machine machine(welcome["system"]);
    Runner runner(machine, sensors, {link.local_ranks(), link.rank == 0, tamper});
    run_passes(deck, options, welcome["done"].get<std::set<size_t>>(), machine, runner, link);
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
