// Seeded properties of the judge, on random machines.
#include <gtest/gtest.h>
#include <random>

#include "judge/runs/compare.hpp"
#include "judge/runs/merge.hpp"
#include "judge/runs/trend.hpp"
#include "simulated_machine.hpp"

namespace minimove::driver::test {
namespace {

constexpr unsigned seeds = 150;

enum class Harm { wrong, slower, noisier, missing, unverified, skipped };

/// A scored deck of three cases, on 2 to 9 hosts of 1 to 4 devices that are within 2% of each other.
class RandomMachine {
 public:
  explicit RandomMachine(unsigned seed)
      : random_(seed), per_host_(1 + below(4)), ranks_(per_host_ * (2 + below(8))), machine(healthy()) {}

  size_t below(size_t count) { return random_() % count; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(below(1000)) / 1000;
  }

  SimulatedMachine healthy() {
    static const std::vector<Case> cases = cases_of("function: swap, n: [1e8, 1.1e8, 1.2e8], weight: 1");
    SimulatedMachine made(std::vector<double>(ranks_, 1), cases, per_host_);
    for (size_t place = 0; place < 3 * ranks_; ++place)
      made.time(place / 3, between(0.99, 1.01), between(0, 0.04), {}, place % 3);
    return made;
  }

  /// Spoils a record: enough to fail it if `gravely`, and otherwise by any amount. Returns its rank.
  size_t harm(SimulatedMachine& target, Harm kind, bool gravely) {
    const size_t index = below(3), rank = below(ranks_);
    Observed observed = target.run.record(index, rank);
    std::vector<double>& seconds = observed.samples.seconds;
    const double median = statistics_of(seconds).median, amount = between(gravely ? 0.1 : 0, 0.5);
    for (size_t i = 0; i < seconds.size(); ++i) {
      if (kind == Harm::slower) seconds[i] *= 1 + amount;
      if (kind == Harm::noisier)
        seconds[i] = i < 2 ? seconds[i] * (1 - amount) : i > 2 ? seconds[i] * (1 + amount) : median;
    }
    if (kind == Harm::wrong) observed.state = State::failed;
    if (kind == Harm::unverified && observed.ran()) observed.state = State::unverified;
    if (kind == Harm::skipped) observed.state = State::skipped;
    if (target.run.record(index, rank).present) target.put(index, rank, observed);
    if (kind == Harm::missing) target.drop(index, rank);
    return rank;
  }
  Harm any_harm() { return static_cast<Harm>(below(6)); }

  /// Each host's own file, from some day of the month.
  std::vector<driver::Run> files_of(driver::Run whole, size_t days) {
    std::vector<driver::Run> files;
    for (size_t first = 0; first < ranks_; first += per_host_) {
      driver::Run& file = files.emplace_back();
      file.deck = whole.deck;
      file.stopped = false;
      file.started = fmt::format("2030-01-{:02}T00:00:00Z", 1 + below(days));
      file.shape(whole.cases, Names(per_host_, whole.hosts[first]));
      for (size_t rank = 0; rank < per_host_; ++rank) {
        file.systems[rank] = whole.systems[first + rank];
        file.take_records(rank, whole, first + rank, {});
      }
    }
    return files;
  }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    std::shuffle(items.begin(), items.end(), random_);
  }

 private:
  std::mt19937 random_;
  size_t per_host_, ranks_;

 public:
  SimulatedMachine machine;
};

using File = std::pair<driver::Run, FileHash>;

/// Three attempts of each host, many of which start together, and some of which are harmed.
std::vector<File> attempts_of(RandomMachine& random) {
  std::vector<File> files;
  for (int round = 0; round < 3; ++round) {
    SimulatedMachine machine = random.healthy();
    for (size_t harms = random.below(3); harms > 0; --harms) random.harm(machine, random.any_harm(), false);
    for (const driver::Run& run : random.files_of(machine.run, 3))
      files.push_back({run, {std::to_string(files.size()), std::to_string(files.size())}});
  }
  return files;
}

driver::Run merged(const std::vector<File>& files) {
  Merger merger;
  for (const auto& [run, hash] : files) merger.add(run, hash);
  return merger.finish();
}

/// All that the findings say, in an order of its own.
std::multiset<std::string> contents_of(const Verdict& verdict) {
  std::multiset<std::string> all;
  for (const Finding& f : verdict.findings)
    all.insert(fmt::format("{} {} {} {} {} {}", name_of(f.code), f.fails, f.host, f.device, f.started,
                           sentence_of(f)));
  return all;
}

Contract against(const driver::Run& reference) {
  Contract contract{reference.cases};
  contract.reference = reference;
  return contract;
}

TEST(JudgeProperties, AHealthyMachinePassesEveryCommand) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    const driver::Run& run = random.machine.run;
    const driver::Run reference = random.healthy().run;
    EXPECT_EQ(failures(run), Names()) << seed;
    EXPECT_EQ(failures(run, against(reference)), Names()) << seed;
    EXPECT_EQ(findings_in(compare(reference, run, 0.05).verdict), Names()) << seed;
    std::vector<File> files;
    HistoryBuilder history({});
    for (const driver::Run& file : random.files_of(run, 9)) {
      files.push_back({file, {file.hosts[0], file.hosts[0]}});
      history.add(file, files.back().second);
    }
    EXPECT_EQ(failures(merged(files)), Names()) << seed;
    EXPECT_EQ(findings_in(history.finish().verdict), Names()) << seed;
  }
}

TEST(JudgeProperties, AGraveHarmFailsTheMachineAndNamesJustItsHost) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    const size_t rank = random.harm(random.machine, static_cast<Harm>(seed % 6), true);
    EXPECT_EQ(judge(random.machine.run).verdict.bad_hosts(), Names{random.machine.run.hosts[rank]}) << seed;
  }
}

// Without floors a machine can be made to pass by slowing all its devices alike, which is what a reference is
// for.
TEST(JudgeProperties, NoFurtherHarmTurnsAFailIntoAPass) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    const driver::Run reference = random.healthy().run;
    const Contract contract = against(reference);
    const driver::Run& run = random.machine.run;
    random.harm(random.machine, static_cast<Harm>(seed % 6), true);
    for (int step = 0; step < 12; ++step) {
      random.harm(random.machine, seed % 2 == 0 ? random.any_harm() : static_cast<Harm>(1 + random.below(2)),
                  false);
      ASSERT_NE(failures(run, contract), Names()) << seed << ' ' << step;
      ASSERT_FALSE(compare(reference, run, 0.05).verdict.passed()) << seed << ' ' << step;
    }
  }
}

TEST(JudgeProperties, WithoutFloorsOnlyASlowerRecordCanMoveTheMedian) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    random.harm(random.machine, static_cast<Harm>(seed % 6), true);
    for (const Harm kind :
         {Harm::noisier, Harm::noisier, Harm::unverified, Harm::skipped, Harm::missing, Harm::wrong}) {
      random.harm(random.machine, kind, false);
      ASSERT_NE(failures(random.machine.run), Names()) << seed;
    }
  }
}

TEST(JudgeProperties, TheOrderOfTheFilesNeverMatters) {
  size_t failing = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    std::vector<File> files = attempts_of(random);
    const auto followed = [&] {
      HistoryBuilder history({});
      for (const auto& [run, hash] : files) history.add(run, hash);
      return contents_of(history.finish().verdict);
    };
    const Verdict verdict = judge(merged(files)).verdict;
    const auto trend = followed();
    failing += verdict.passed() ? 0 : 1;
    random.shuffle(files);
    EXPECT_EQ(contents_of(judge(merged(files)).verdict), contents_of(verdict)) << seed;
    EXPECT_EQ(followed(), trend) << seed;

    // Nor does it matter if some were merged first, and are given again.
    std::vector<File> again(files.begin() + 2, files.end());
    again.push_back({merged({files.begin(), files.begin() + 4}), {"merged", "merged"}});
    EXPECT_EQ(contents_of(judge(merged(again)).verdict), contents_of(verdict)) << seed;
  }
  EXPECT_TRUE(failing > seeds / 10 && failing < seeds - seeds / 10) << failing;
}

TEST(JudgeProperties, NoLaterFileClearsAWrongResult) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomMachine random(seed);
    std::vector<File> files = attempts_of(random);
    const size_t rank = random.harm(random.machine, Harm::wrong, true);
    const std::string host = random.machine.run.hosts[rank];
    for (const driver::Run& run : random.files_of(random.machine.run, 3))
      files.push_back({run, {run.hosts[0], run.hosts[0]}});
    random.shuffle(files);
    EXPECT_TRUE(contains(failures(merged(files)), "wrong_result " + host)) << seed;
  }
}

}  // namespace
}  // namespace minimove::driver::test
