#include "bench/run/worker.hpp"

#include <set>

#include "bench/device/ceilings.hpp"
#include "bench/device/provenance.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "bench/kernels/launch.hpp"
#include "common/model/sampling.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

/// A soak keeps the first pass's samples, the last one's gauges and links, and a trend of all the medians. A
/// failure in any pass stays.
void merge_pass(Observed& kept, const Observed& latest, long pass) {
  if (!latest.ran()) {
    kept = latest;
    kept.state = State::failed;
    kept.reason = fmt::format("in pass {} of the soak: {}", pass, latest.reason);
  } else {
    kept.soak.add(statistics_of(latest.samples.seconds).median);
    kept.under_load = latest.under_load;
    kept.links = latest.links;
  }
}

LaunchFacts apply_tuning(const RunOptions& options) {
  if (options.tuning) use_tuning(options.tuning->tuning, Location(options.tuning_file));
  return {options.tuning ? options.tuning->sha256 : "", launch_in_use().parameters,
          options.tuning && options.tuning->tuning.partial};
}

void run_passes(const Deck& deck, const RunOptions& options, const std::set<size_t>& done, Runner& runner,
                const Sensors& sensors, Control& control) {
  const std::vector<VariantGroup> groups = variant_groups(deck.cases);
  std::vector<Observed> soaked(options.duration > 0 ? deck.cases.size() : 0);
  long pass = 0;
  const Runner::Meet meet = [&](const Runner::Load& load) { control.meet(load); };
  const Runner::Meet wait_for_all = [&](const Runner::Load& load) { control.wait_for_all(load); };
  const auto is_wanted = [&](size_t index) { return pass == 1 || soaked[index].ran(); };
  // A case that has left a soak on this rank still goes through its meetings with the others.
  const auto case_at = [&](size_t index) {
    Case c = deck.cases[index];
    if (!is_wanted(index) && !c.is_joint()) c.skip = "it did not run in an earlier pass";
    return c;
  };
  const auto submit = [&](size_t index, const Observed& latest) {
    if (!is_wanted(index)) return;
    if (!soaked.empty()) {
      if (pass == 1) soaked[index] = latest;
      if (pass > 1 || latest.ran()) merge_pass(soaked[index], latest, pass);
    }
    control.submit({index, soaked.empty() ? latest : soaked[index], sensors.ecc_counts()});
  };
  const auto run_one_at_a_time = [&](const VariantGroup& group) {
    for (size_t index = group.first; index < group.end; ++index) {
      if (done.count(index) != 0) continue;
      stop_if_asked();
      const Case c = case_at(index);
      Result result = c.is_joint() ? runner.run_jointly({c}, control.team())[0] : runner.run_in_step(c, meet);
      if (result.sampling) result.sampling_reason = group.reason;
      submit(index, result);
      meet({});
    }
  };
  const auto run_together = [&](const VariantGroup& group) {
    if (done.count(group.first) != 0) return;
    stop_if_asked();
    std::vector<Case> variants;
    for (size_t index = group.first; index < group.end; ++index) variants.push_back(case_at(index));
    size_t index = group.first;
    for (const Result& result : variants[0].is_joint() ? runner.run_jointly(variants, control.team())
                                                       : runner.run_interleaved(variants, meet, wait_for_all))
      submit(index++, result);
    meet({});
  };
  do {
    ++pass;
    for (const VariantGroup& group : groups)
      group.interleaved ? run_together(group) : run_one_at_a_time(group);
  } while (control.another_pass());
}

}  // namespace

int run_rank(const Deck& deck, const RunOptions& options, const Invocation& invocation, Control& control) {
  std::string failure;
  try {
    const device::Session session(invocation.kokkos_flags,
                                  gpu_choice(control.neighbours, control.local_rank));
    Sensors sensors;
    System system = describe_system(control.local_ranks(), sensors);
    if (control.rank == 0) print_warnings(system);  // Now, since some of them explain a crash.
    system.launch = apply_tuning(options);
    const Runner::Options running{control.local_ranks(), control.rank == 0, invocation.tamper,
                                  options.explain || deck.has_bare_matrix};
    control.meet({});
    const bool timed =
        std::any_of(deck.cases.begin(), deck.cases.end(), [](const Case& c) { return c.timing; });
    if (deck.ceiling && (timed || !options.json.empty())) system.ceilings = measure_ceilings(system.device);
    const Welcome welcome = control.join(system);
    Runner runner(welcome.system.device, sensors, running);
    run_passes(deck, options, {welcome.done.begin(), welcome.done.end()}, runner, sensors, control);
  } catch (const Interrupted&) {
    failure = fmt::format(
        "stopped by signal {}{}", stop_signal(),
        options.json.empty() || options.duration > 0 ? "" : "; --resume goes on from the result file");
  } catch (const InputError& error) {
    if (control.alone) throw;
    failure = error.what();  // The other ranks must still hear from this one.
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const int status = control.close(failure);
  return stop_signal() != 0 && !failure.empty() ? 128 + stop_signal() : status;
}

}  // namespace minimove::driver
