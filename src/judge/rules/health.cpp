#include "judge/rules/health.hpp"

#include <algorithm>

namespace minimove::driver {
namespace {

using Findings = std::map<size_t, Names>;

/// The ranks whose devices have one name.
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
  const char *what, *unit;
  Needs needs;
  double least_share;  ///< Of the usual value.
  double most_above;   ///< The usual value, or 0 for no limit.
};

constexpr GaugeRule gauge_rules[] = {
    {&Gauges::link_lanes, "link has", "lanes", Needs::link, 1, 0},
    {&Gauges::link_gt_per_s, "link runs at", "GT/s", Needs::link, 1, 0},
    {&Gauges::clock_mhz, "clock is", "MHz", Needs::processor, 0.9, 0},
    {&Gauges::memory_clock_mhz, "memory clock is", "MHz", Needs::processor, 0.95, 0},
    {&Gauges::celsius, "temperature is", "C", Needs::nothing, 0, 15},
    {&Gauges::memory_celsius, "memory temperature is", "C", Needs::nothing, 0, 15}};

/// In how many cases a device was compared, in how many it stood out, and how in the last of those.
struct Votes {
  size_t cases = 0, against = 0;
  std::string finding;

  bool most() const { return 2 * against > cases; }
};

void check_gauge(const Run& run, const Siblings& ranks, const GaugeRule& rule, Findings& findings) {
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
      votes[i].finding = fmt::format("its {} {:g} {}, against {:g}", rule.what, value, rule.unit, usual);
    }
  }
  for (size_t i = 0; i < ranks.size(); ++i) {
    // A link that has once reached its full rate is sound.
    if (votes[i].most() && (rule.needs != Needs::link || votes[i].against == votes[i].cases))
      findings[ranks[i]].push_back(votes[i].finding);
  }
}

void check_throttling(const Run& run, const Siblings& ranks, Findings& findings) {
  std::vector<Votes> votes(ranks.size());
  size_t known = 0, throttled = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    for (size_t index = 0; index < run.cases.size(); ++index) {
      const Record& record = run.record(index, ranks[i]);
      if (!record.timed() || record.throttling == "unavailable") continue;
      ++votes[i].cases;
      if (record.throttling == "none") continue;
      ++votes[i].against;
      votes[i].finding = one_line("it is throttled: " + record.throttling);
    }
    known += votes[i].cases > 0 ? 1 : 0;
    throttled += votes[i].most() ? 1 : 0;
  }
  for (size_t i = 0; i < ranks.size() && 2 * throttled <= known; ++i) {
    if (votes[i].most()) findings[ranks[i]].push_back(votes[i].finding);
  }
}

void check_memory(const Run& run, const Siblings& ranks, Findings& findings) {
  // A CPU's share of the memory depends on how many ranks its host has.
  const auto bytes_of = [](const System& system) {
    return static_cast<double>(system.device.gpu ? system.device.memory_bytes : system.cpu.memory_bytes);
  };
  const auto has_ecc = [](const System& system) {
    return system.device.gpu ? system.device.gpu->ecc : std::nullopt;
  };
  std::vector<double> sizes;
  size_t with_ecc = 0, without = 0;
  for (const size_t rank : ranks) {
    const System& system = run.systems[rank].value();
    sizes.push_back(bytes_of(system));
    with_ecc += has_ecc(system) == true ? 1 : 0;
    without += has_ecc(system) == false ? 1 : 0;
  }
  const double usual = usual_of(std::move(sizes));
  for (const size_t rank : ranks) {
    const System& system = run.systems[rank].value();
    if (const double bytes = bytes_of(system); bytes > 0 && bytes < 0.98 * usual)
      findings[rank].push_back(
          fmt::format("its memory is {}, against {}", bytes_text(bytes), bytes_text(usual)));
    if (has_ecc(system) == false && with_ecc >= without) findings[rank].emplace_back("its ECC is off");
    if (const EccCounts errors = system.device.ecc_log.value_or(EccLog()).errors;
        errors.corrected + errors.uncorrected > 0) {
      findings[rank].push_back(fmt::format("it had {} corrected and {} uncorrected ECC errors",
                                           errors.corrected, errors.uncorrected));
    }
  }
}

}  // namespace

std::map<size_t, Names> unusual_devices(const Run& run) {
  std::map<std::string, Siblings> kinds;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank]) kinds[system->device.name].push_back(rank);
  }
  Findings findings;
  for (const auto& [name, ranks] : kinds) {
    for (const GaugeRule& rule : gauge_rules) check_gauge(run, ranks, rule, findings);
    check_throttling(run, ranks, findings);
    check_memory(run, ranks, findings);
  }
  return findings;
}

}  // namespace minimove::driver
