// The rules on the speed of a device: floors, slow devices, the spread and drift.
#include <algorithm>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

class CaseRates {
 public:
  CaseRates(const Run& run, size_t index, const Limits& limits, Findings& found)
      : run_(run),
        index_(index),
        case_(run.cases[index]),
        limits_(limits),
        found_(found),
        jobs_(case_.distributed ? run.jobs() : std::vector<Job>()) {
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (run.record(index, rank).timed()) timed_.emplace_back(run.record(index, rank).sustained(), rank);
    }
    std::sort(timed_.begin(), timed_.end());
  }

  void judge_floor() {
    const size_t team = run_.most_sharers(index_);
    for (const auto& [rate, rank] : timed_) {
      if (rate < limits_.floor) add(Code::under_floor, rank).at(rate, limits_.floor);
      // The floor of a distributed product is for its largest team.
      if (limits_.floor > 0 && run_.sharers(index_, rank) != team)
        found_.of_rank(Code::untimed, rank, index_);
    }
  }

  /// The last quarter of a soak is held against its first quarter and, with twice the room, against its first
  /// pass: a device that heats up in minutes is slow for most of the first quarter too.
  void judge_drift() {
    for (const auto& timed : timed_) {
      const Record& record = run_.record(index_, timed.second);
      if (record.soak.count < 2) continue;
      const double allowed = allowance(limits_.max_drift, record.rank);
      const double twice = allowance(2 * limits_.max_drift, record.rank);
      const double since_first_pass = record.soak.last_quarter() / record.figures.seconds.median - 1;
      if (record.soak.drift() > allowed) {
        add(Code::drift, record.rank).at(record.soak.drift(), allowed);
      } else if (since_first_pass > twice) {
        add(Code::drift, record.rank).at(since_first_pass, twice);
      }
    }
  }

  /// Nothing if no rank timed the case.
  std::optional<Spread> judge_devices() {
    if (timed_.empty()) return std::nullopt;
    Spread spread{index_, timed_.size(), statistics_of(rates_of(timed_))};
    std::map<std::string, Timed> models;
    for (const auto& timed : timed_) {
      const std::string team =
          case_.distributed ? fmt::format(", {} together", run_.sharers(index_, timed.second)) : "";
      models[run_.systems[timed.second].value().device.name + team].push_back(timed);
    }
    for (const auto& [model, members] : models) spread.standards.push_back(judge_model(model, members));
    // It names the slowest device.
    if (limits_.max_spread && spread.range() > *limits_.max_spread)
      add(Code::spread, timed_[0].second).at(spread.range(), limits_.max_spread);
    return spread;
  }

 private:
  /// Rates with their ranks, from the slowest to the fastest.
  using Timed = std::vector<std::pair<double, size_t>>;

  static std::vector<double> rates_of(const Timed& members) {
    std::vector<double> rates;
    for (const auto& member : members) rates.push_back(member.first);
    return rates;
  }

  double allowance(double plain, size_t rank) const {
    return allowance_for(plain, case_, limits_, run_.systems[rank].value(),
                         run_.record(index_, rank).figures.seconds.median);
  }

  /// The ranks of a distributed product share its time, so it cannot show which of several hosts is slow.
  Finding& add(Code code, size_t rank) {
    const bool shared = !jobs_.empty() && jobs_[run_.job_of(rank)].spans_hosts;
    return shared ? found_.of_run(code, index_) : found_.of_rank(code, rank, index_);
  }

  Standard judge_model(const std::string& model, const Timed& members) {
    const double allowed = allowance(limits_.max_below_median, members[top_tenth(members.size())].second);
    const double median = median_of_fast(rates_of(members), allowed);
    for (const auto& [rate, rank] : members) {
      if (rate < median * (1 - allowed)) add(Code::slow, rank).at(rate, median * (1 - allowed), median);
      if (median < rate * (1 - allowed)) add(Code::fast, rank).at(rate, {}, median);
    }
    return {model, members.size(), median, allowed};
  }

  const Run& run_;
  size_t index_;
  const Case& case_;
  const Limits& limits_;
  Findings& found_;
  std::vector<Job> jobs_;
  Timed timed_;
};

}  // namespace

double median_of_fast(const std::vector<double>& sorted, double allowance) {
  const auto fast =
      std::lower_bound(sorted.begin(), sorted.end(), sorted[top_tenth(sorted.size())] * (1 - allowance));
  return fast[(sorted.end() - fast) / 2];
}

std::vector<Spread> judge_rates(const Run& run, const Terms& terms, Findings& found) {
  std::vector<Spread> spreads;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    CaseRates rates(run, index, terms.cases[index], found);
    rates.judge_drift();
    if (run.cases[index].own->pairs()) continue;
    rates.judge_floor();
    if (std::optional<Spread> spread = rates.judge_devices(); spread && run.ranks() > 1)
      spreads.push_back(std::move(*spread));
  }
  return spreads;
}

}  // namespace minimove::driver
