// Writes the result files of a simulated job array, one for each host, for test/bench/merge.
// Usage: minimove_fleet DECK FOLDER HOSTS DEVICES SAMPLES [SPEED]
// Devices differ by 1%, and the first of every thousandth host is 20% slow. SPEED scales every rate.
#include <fstream>
#include <iostream>
#include <random>

#include "common/deck/deck.hpp"
#include "common/results/run_file.hpp"
#include "common/support/each.hpp"
#include "judge/output/summary.hpp"

namespace minimove::driver {
namespace {

System simulated_system(const std::string& host, size_t device) {
  System system;
  system.build.version = system.build.commit = system.build.backend = "simulated";
  system.host = host;
  system.device = {
      "simulated GPU", fmt::format("GPU-{}-{}", host, device), 80'000'000'000, 50'000'000, 0, 0, Gpu()};
  system.ceilings = {3000, 50, 50, 3100, 2900};
  return system;
}

Observed simulated_result(const Case& c, double slowness, size_t samples, std::mt19937_64& random) {
  Observed result{State::passed};
  result.shape = c.own->expected_shape(c);
  const Work work = c.work(result.shape);
  result.moved_bytes = work.bytes;
  const double seconds = 1e-9 * work.bytes / (c.function->ceiling == Ceiling::device ? 500 : 40) * slowness;
  std::normal_distribution<double> noise(1, 0.003);
  while (result.samples.seconds.size() < samples) result.samples.seconds.push_back(seconds * noise(random));
  result.samples.calls_per_sample = result.samples.warm_up_calls = 1;
  result.sampling = Sampling::sequential;
  result.under_load = {16, 32, 61, 70, 1980, 2619};
  if (work.csr_bytes > 0 && c.variant == Contender::tuned) {
    result.plan_bytes = static_cast<int64_t>(work.csr_bytes);
    result.plan_seconds = 20 * seconds;
    result.seconds_without_plan = 2 * seconds;
  }
  return result;
}

Run simulated_run(Run run, size_t number, size_t devices, size_t samples, double speed) {
  run.shape(run.cases, Names(devices, fmt::format("simulated{:05}", number)));
  std::mt19937_64 random(number);
  for (size_t rank = 0; rank < devices; ++rank) {
    const System& system = run.systems[rank].emplace(simulated_system(run.hosts[rank], rank));
    const double slowness =
        number % 1000 == 7 && rank == 0 ? 1.25 : std::normal_distribution<double>(1, 0.01)(random);
    for (size_t index = 0; index < run.cases.size(); ++index) {
      const Case c = run.resolved_case(index, rank);
      run.put(record_of(simulated_result(c, slowness / speed, samples, random), c, index, rank, system));
    }
  }
  return run;
}

}  // namespace
}  // namespace minimove::driver

int main(int argc, char** argv) {
  using namespace minimove::driver;
  if (argc != 6 && argc != 7)
    return std::cerr << "Usage: minimove_fleet DECK FOLDER HOSTS DEVICES SAMPLES [SPEED]\n", exit_bad_input;
  const Deck deck = load_deck({{argv[1]}});
  Run empty;
  empty.deck = describe_deck(deck);
  empty.cases = deck.cases;
  empty.started = "2000-01-01T00:00:00Z";
  empty.stopped = false;
  const double speed = argc > 6 ? std::stod(argv[6]) : 1;
  for_each_in_parallel(std::stoul(argv[3]), 1, [&](size_t number) {
    const Run run = simulated_run(empty, number, std::stoul(argv[4]), std::stoul(argv[5]), speed);
    std::ofstream out(fmt::format("{}/{}.json", argv[2], run.hosts[0]));
    write_run(out, run, summary_of(run, judge(run)));
  });
}
