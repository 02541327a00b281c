#include <algorithm>

#include "judge/rules/merge.hpp"

namespace minimove::driver {
namespace {

/// "WHAT: A, B and 7 more", unless there are none.
void add_listing(const std::string& what, Names things, Names& remarks) {
  constexpr size_t named = 4;
  if (things.empty()) return;
  const std::string rest = things.size() > named ? fmt::format(" and {} more", things.size() - named) : "";
  things.resize(std::min(named, things.size()));
  remarks.push_back(fmt::format("{}: {}{}", what, join(things, ", "), rest));
}

void remark_on_parts(const Run& run, Names& remarks) {
  const std::set<size_t> counted(run.part_of.begin(), run.part_of.end());
  std::set<std::string> starts;
  Names resumed;
  for (const size_t index : counted) {
    const Part& part = run.parts[index];
    starts.insert(part.started);
    for (const Resume& resume : part.resumes)
      resumed.push_back(fmt::format("{} (at {}, with {} of its {} cases kept)", part.file, resume.time,
                                    resume.cases_kept, run.cases.size()));
  }
  if (counted.size() > 1) {
    remarks.push_back(
        fmt::format("it is merged from {} runs, which started from {} to {} and need not have run at once",
                    counted.size(), *starts.begin(), *starts.rbegin()));
  }
  add_listing("some of its runs were resumed", resumed, remarks);
}

/// Names the ranks for which `fact` is not as for most.
template <class Fact>
void remark_on_odd_ranks(const Run& run, const char* what, const Fact& fact, Names& remarks) {
  std::map<std::string, std::vector<size_t>> ranks_of;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank]) ranks_of[fact(*system)].push_back(rank);
  }
  const auto usual = std::max_element(ranks_of.begin(), ranks_of.end(), [](const auto& a, const auto& b) {
    return a.second.size() < b.second.size();
  });
  for (const auto& [value, ranks] : ranks_of) {
    if (value == usual->first) continue;
    remarks.push_back(fmt::format("its runs differ in their {}: '{}' on {}, against '{}'", what, value,
                                  run.ranks_text(ranks), usual->first));
  }
}

void remark_on_builds(const Run& run, Names& remarks) {
  remark_on_odd_ranks(
      run, "commit", [](const System& s) { return s.build.commit; }, remarks);
  remark_on_odd_ranks(
      run, "build",
      [](const System& s) {
        return join({s.build.backend, "Kokkos " + s.build.kokkos, s.build.compiler, s.build.flags}, ", ");
      },
      remarks);
  remark_on_odd_ranks(
      run, "--tuning",
      [](const System& s) { return s.launch.tuning_sha256.empty() ? "none" : s.launch.tuning_sha256; },
      remarks);
}

/// Hosts of one model report slightly different amounts of memory, which changes no rate.
void remark_on_sizes(const Run& run, Names& remarks) {
  constexpr double same_size = 1.1;
  Names unlike;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    std::map<double, size_t> sizes;
    for (size_t rank = 0; run.cases[index].sized_by_machine() && rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.timed())
        sizes.emplace(record.figures.working_set, rank);
    }
    if (sizes.empty() || sizes.rbegin()->first <= same_size * sizes.begin()->first) continue;
    const auto text = [&](const auto& size) {
      return bytes_text(size.first) + " on " + run.hosts[size.second];
    };
    unlike.push_back(
        fmt::format("{} ({} to {})", run.cases[index].name, text(*sizes.begin()), text(*sizes.rbegin())));
  }
  unlike.erase(std::unique(unlike.begin(), unlike.end()), unlike.end());
  add_listing("the devices differ in memory or cache, so cases ran at different sizes", unlike, remarks);
}

/// The ranks of one host in one part.
struct HostRanks {
  const Run* run = nullptr;
  std::vector<size_t> ranks;

  const std::string& host() const { return run->hosts[ranks[0]]; }
  const Part& part() const { return run->parts[run->part_of[ranks[0]]]; }

  bool has_gpu(const std::string& id) const {
    return std::any_of(ranks.begin(), ranks.end(), [&](size_t rank) {
      return run->systems[rank] && run->systems[rank]->device.id == id;
    });
  }

  /// Of the slowest device; 0 if none timed the case.
  double rate(size_t index) const {
    double least = 0;
    for (const size_t rank : ranks) {
      const Record& record = run->record(index, rank);
      if (record.timed() && (least == 0 || record.sustained() < least)) least = record.sustained();
    }
    return least;
  }
};

std::string outcome_of(const HostRanks& attempt, const HostRanks& counted) {
  const Run& run = *attempt.run;
  size_t failed = 0;
  std::optional<double> worst;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (const size_t rank : attempt.ranks) failed += run.record(index, rank).is(State::failed) ? 1 : 0;
    if (attempt.rate(index) == 0 || counted.rate(index) == 0) continue;
    const double ratio = attempt.rate(index) / counted.rate(index);
    worst = std::min(ratio, worst.value_or(ratio));
  }
  std::string text;
  if (std::any_of(attempt.ranks.begin(), attempt.ranks.end(),
                  [&](size_t rank) { return run.lost.count(rank) != 0; }))
    text += "; it did not finish";
  if (failed > 0) text += fmt::format("; {} of its results failed", failed);
  if (worst) text += fmt::format("; its worst rate was {:.0f}% of the one that counts", 100 * *worst);
  return text;
}

/// As when a GPU was exchanged, or when each task of a job array took one GPU of a host.
void add_absent_gpus(const HostRanks& attempt, const HostRanks& counted, Names& absent) {
  for (const size_t rank : attempt.ranks) {
    const std::optional<System>& system = attempt.run->systems[rank];
    if (system && system->device.gpu && !counted.has_gpu(system->device.id))
      absent.push_back(system->device.id + " on " + attempt.host());
  }
}

void remark_on_attempts(const Run& run, const Run& earlier, Names& remarks) {
  constexpr size_t most_described = 20;
  HostNumbers numbers;
  std::map<size_t, HostRanks> counted;
  std::map<std::pair<size_t, size_t>, HostRanks> replaced;
  for (const Run* of : {&run, &earlier}) {
    for (size_t rank = 0; rank < of->ranks(); ++rank) {
      const size_t host = numbers.of(of->hosts[rank]);
      HostRanks& attempt = of == &run ? counted[host] : replaced[{host, of->part_of[rank]}];
      attempt.run = of;
      attempt.ranks.push_back(rank);
    }
  }
  Names newer;
  Names larger;
  Names absent;
  size_t described = 0;
  for (const auto& [place, attempt] : replaced) {
    const HostRanks& now = counted[place.first];
    if (described++ < most_described) {
      remarks.push_back(fmt::format("an attempt of {} was replaced: {}, started {}{}", attempt.host(),
                                    attempt.part().file, attempt.part().started, outcome_of(attempt, now)));
    }
    if (now.ranks.empty()) continue;
    if (attempt.part().started > now.part().started) newer.push_back(attempt.host());
    if (attempt.ranks.size() > now.ranks.size()) larger.push_back(attempt.host());
    add_absent_gpus(attempt, now, absent);
  }
  if (described > most_described)
    remarks.push_back(fmt::format("{} more attempts were replaced", described - most_described));
  add_listing("an older attempt counts in place of a newer one, as its file was given later", newer, remarks);
  add_listing("the attempt that counts has fewer ranks than one that it replaced", larger, remarks);
  add_listing("some GPUs are only in attempts that were replaced, so no verdict covers them", absent,
              remarks);
}

}  // namespace

Names remarks_on_merge(const Run& run) {
  Names remarks;
  if (run.parts.empty()) return remarks;
  remark_on_parts(run, remarks);
  remark_on_builds(run, remarks);
  remark_on_sizes(run, remarks);
  if (run.earlier) remark_on_attempts(run, *run.earlier, remarks);
  for (std::string& remark : remarks) remark = one_line(remark);
  return remarks;
}

}  // namespace minimove::driver
