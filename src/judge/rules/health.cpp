// The rules on what a device's sensors say. docs/ranks.md has them.
#include <algorithm>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

/// The ranks whose devices are of one model.
using Siblings = std::vector<size_t>;

/// The median; of two middle values the better, so that the worse of two devices stands out.
double usual_of(std::vector<double> values, bool high_is_bad = false) {
  const auto middle =
      values.begin() + static_cast<std::ptrdiff_t>((values.size() - (high_is_bad ? 1 : 0)) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// What a case must keep busy for a gauge to mean anything: an idle link or processor slows down by design.
enum class Needs { nothing, link, processor };

struct GaugeRule {
  double Gauges::*gauge;
  const char* what;
  Needs needs;
  double least_share;  ///< Of the usual value.
  double most_above;   ///< The usual value, or 0 for no limit.
};

constexpr GaugeRule gauge_rules[] = {
    {&Gauges::link_lanes, "link's width in lanes", Needs::link, 1, 0},
    {&Gauges::link_gt_per_s, "link's speed in GT/s", Needs::link, 1, 0},
    {&Gauges::clock_mhz, "clock in MHz", Needs::processor, 0.9, 0},
    {&Gauges::memory_clock_mhz, "memory clock in MHz", Needs::processor, 0.95, 0},
    {&Gauges::celsius, "temperature in C", Needs::nothing, 0, 15},
    {&Gauges::memory_celsius, "memory temperature in C", Needs::nothing, 0, 15}};

/// In how many cases a device was compared, in how many it stood out, and how in the last of those.
struct Votes {
  size_t cases = 0, against = 0;
  double value = 0, usual = 0;
  std::string cause;

  bool most() const { return 2 * against > cases; }
};

void check_gauge(const Run& run, const Siblings& ranks, const GaugeRule& rule, Findings& found) {
  const bool gpu = run.systems[ranks[0]].value().device.gpu.has_value();
  std::vector<Votes> votes(ranks.size());
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const bool transfer = gpu && run.cases[index].function->is_transfer();
    if (rule.needs != Needs::nothing && transfer != (rule.needs == Needs::link)) continue;
    const auto reading = [&](size_t rank) {
      const Record& record = run.record(index, rank);
      return record.timed() ? record.under_load.*rule.gauge : 0;
    };
    std::vector<double> known;
    for (const size_t rank : ranks) {
      if (reading(rank) > 0) known.push_back(reading(rank));
    }
    if (known.empty()) continue;
    const double usual = usual_of(std::move(known), rule.most_above > 0);
    for (size_t i = 0; i < ranks.size(); ++i) {
      const double value = reading(ranks[i]);
      if (value <= 0) continue;
      ++votes[i].cases;
      if (value >= rule.least_share * usual && (rule.most_above == 0 || value <= usual + rule.most_above))
        continue;
      ++votes[i].against;
      votes[i].value = value;
      votes[i].usual = usual;
    }
  }
  for (size_t i = 0; i < ranks.size(); ++i) {
    // A link that has once reached its full rate is sound.
    if (votes[i].most() && (rule.needs != Needs::link || votes[i].against == votes[i].cases))
      found.of_rank(Code::unusual, ranks[i]).at(votes[i].value, {}, votes[i].usual).with(rule.what);
  }
}

void check_throttling(const Run& run, const Siblings& ranks, Findings& found) {
  std::vector<Votes> votes(ranks.size());
  size_t known = 0, throttled = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    for (size_t index = 0; index < run.cases.size(); ++index) {
      const Record& record = run.record(index, ranks[i]);
      if (!record.timed() || record.throttling == "unavailable") continue;
      ++votes[i].cases;
      if (record.throttling == "none") continue;
      ++votes[i].against;
      votes[i].cause = record.throttling;
    }
    known += votes[i].cases > 0 ? 1 : 0;
    throttled += votes[i].most() ? 1 : 0;
  }
  for (size_t i = 0; i < ranks.size() && 2 * throttled <= known; ++i) {
    if (votes[i].most()) found.of_rank(Code::throttled, ranks[i]).with(votes[i].cause);
  }
}

void check_memory(const Run& run, const Siblings& ranks, Findings& found) {
  std::vector<double> sizes;
  for (const size_t rank : ranks) {
    // A CPU's share of the memory depends on how many ranks its host has.
    const System& system = run.systems[rank].value();
    sizes.push_back(0x1p-30 * static_cast<double>(system.device.gpu ? system.device.memory_bytes
                                                                    : system.cpu.memory_bytes));
  }
  const double usual = usual_of(sizes);
  for (size_t i = 0; i < ranks.size(); ++i) {
    if (sizes[i] > 0 && sizes[i] < 0.98 * usual)
      found.of_rank(Code::unusual, ranks[i]).at(sizes[i], {}, usual).with("memory in GiB");
  }
}

}  // namespace

void judge_health(const Run& run, const Terms& terms, Findings& found) {
  std::map<std::string, Siblings> models;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.systems[rank]) continue;
    const Device& device = run.systems[rank]->device;
    models[device.name].push_back(rank);
    if (device.gpu && device.gpu->ecc == false)
      found.of_rank(Code::ecc_off, rank).fails = terms.contract != nullptr && !terms.contract->any_ecc;
    const EccCounts errors = device.ecc_log.value_or(EccLog()).errors;
    if (errors.corrected > 0)
      found.of_rank(Code::ecc_errors, rank).at(static_cast<double>(errors.corrected)).with("corrected");
    if (errors.uncorrected > 0)
      found.of_rank(Code::ecc_errors, rank)
          .at(static_cast<double>(errors.uncorrected))
          .with("uncorrected")
          .fails = true;
  }
  for (const auto& [model, ranks] : models) {
    for (const GaugeRule& rule : gauge_rules) check_gauge(run, ranks, rule, found);
    check_throttling(run, ranks, found);
    check_memory(run, ranks, found);
  }
}

}  // namespace minimove::driver
