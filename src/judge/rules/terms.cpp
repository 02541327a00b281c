#include "judge/rules/terms.hpp"

#include <algorithm>
#include <cmath>

#include "judge/rules/matching.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

/// A GPU's call that is shorter than this is mostly the host's work of launching it.
constexpr double launch_bound_seconds = 20e-6;
constexpr double host_bound_factor = 3, link_factor = 5;
constexpr double most_widened = 0.25;

/// A name in another letter case serves if no case has the very one.
class CasesByName {
 public:
  explicit CasesByName(const std::vector<Case>& cases) : cases_(cases) {
    for (size_t index = 0; index < cases.size(); ++index) {
      exact_[cases[index].name].push_back(index);
      lower_[lower(cases[index].name)].push_back(index);
    }
  }

  bool is_default(const Floor& floor) { return lower(floor.name) == "default" && lower_["default"].empty(); }

  std::vector<size_t> under(const Floor& floor) {
    std::vector<size_t> found;
    for (const size_t index :
         exact_.count(floor.name) != 0 ? exact_[floor.name] : lower_[lower(floor.name)]) {
      if (floor.variant.value_or(cases_[index].variant) == cases_[index].variant) found.push_back(index);
    }
    return found;
  }

  void require(const Floor& floor, const char* owner) {
    if (is_default(floor) || !under(floor).empty()) return;
    if (floor.variant && !under({floor.where, floor.name}).empty())
      throw InputError(floor.where, fmt::format("{} has no {} variant of the case {}", owner,
                                                name_of(*floor.variant), quote(floor.name)));
    Names names;
    for (const auto& entry : exact_) names.push_back(entry.first);
    throw InputError(floor.where, one_line(fmt::format("{} has no case named {}; {}", owner,
                                                       quote(floor.name), suggest(floor.name, names))));
  }

 private:
  const std::vector<Case>& cases_;
  std::map<std::string, std::vector<size_t>> exact_, lower_;
};

/// For each case of the run: its floors, or else the default ones.
std::vector<std::vector<const Floor*>> floors_by_case(const Contract& contract, const Run& run,
                                                      Findings& found) {
  std::vector<std::vector<const Floor*>> floors(run.cases.size());
  if (!contract.floors) return floors;
  CasesByName ran(run.cases), wanted(contract.cases);
  std::vector<const Floor*> defaults;
  for (const Floor& floor : *contract.floors) {
    // A run that has strayed from its deck fails for that.
    if (!contract.cases.empty()) wanted.require(floor, "the contract's deck");
    if (contract.cases.empty() && run.deck.changes.empty()) ran.require(floor, "the run");
    if (ran.is_default(floor)) defaults.push_back(&floor);
    for (const size_t index : ran.under(floor)) floors[index].push_back(&floor);
  }
  // A default may be left over, if every case that it is for has a floor of its own.
  std::set<const Floor*> unused(defaults.begin(), defaults.end());
  for (size_t index = 0; index < floors.size(); ++index) {
    const Case& c = run.cases[index];
    const bool has_own = !floors[index].empty();
    for (const Floor* floor : defaults) {
      if (!c.timing || is_peer(c.variant) || floor->variant.value_or(c.variant) != c.variant) continue;
      unused.erase(floor);
      if (!has_own) floors[index].push_back(floor);
    }
  }
  if (!unused.empty()) found.of_run(Code::unused_floor);
  return floors;
}

/// The median over the ranks that verified and timed the case, and one of those ranks. It is 0 if none did.
std::pair<double, size_t> reference_rate(const Run& reference, size_t index) {
  const size_t team = reference.most_sharers(index);
  std::vector<double> rates;
  size_t any = 0;
  for (size_t rank = 0; rank < reference.ranks(); ++rank) {
    const Record& record = reference.record(index, rank);
    if (!record.is(State::passed) || !record.timed() || reference.sharers(index, rank) != team) continue;
    rates.push_back(record.sustained());
    any = rank;
  }
  return {statistics_of(rates).median, any};
}

/// A floor holds for every link, and the links of a sound machine may differ by design.
double slowest_link(const Run& reference, size_t index) {
  double least = HUGE_VAL;
  for (size_t rank = 0; rank < reference.ranks(); ++rank) {
    const Record& record = reference.record(index, rank);
    for (const LinkTime& link : record.links) least = std::min(least, record.rate_of(link));
  }
  return least;
}

void set_floors(const Contract& contract, const Run& run, std::vector<Limits>& limits, Findings& found) {
  const std::vector<std::vector<const Floor*>> floors = floors_by_case(contract, run, found);
  const Run* reference = contract.reference ? &*contract.reference : nullptr;
  const auto partners =
      reference != nullptr ? match_cases(run, *reference) : std::vector<std::optional<size_t>>(floors.size());
  for (size_t index = 0; index < floors.size(); ++index) {
    const Case& c = run.cases[index];
    double& least = limits[index].floor;
    if (c.variant == contract.waived) {
      least = 0;
      continue;
    }
    const auto [measured, rank] =
        partners[index] ? reference_rate(*reference, *partners[index]) : std::pair(0.0, size_t{0});
    const double factor =
        partners[index] && !contract.factors.empty() ? contract.factors[*partners[index]] : 1;
    const double rate = factor * measured;
    bool needs_rate = false;
    for (const Floor* floor : floors[index]) {
      needs_rate = needs_rate || (floor->is_share && floor->amount > 0);
      least = std::max(least, floor->amount * (floor->is_share ? rate : 1));
      // As when 0.95 is written for 95%, or 2.500 for 2500. It must not take the place of a reference's
      // floor.
      const double standard = floor->is_share ? 1 : run.record(index, 0).figures.rate;
      if (floor->amount > 0 && 100 * floor->amount < standard)
        found.of_run(Code::low_floor, index).at(run.record(index, 0).figures.rate, least).fails =
            reference != nullptr;
    }
    if (reference != nullptr && floors[index].empty() && !is_peer(c.variant)) {
      needs_rate = mean_seconds(run, index) > 0;
      if (rate > 0) {
        const double seconds = reference->record(*partners[index], rank).figures.seconds.median;
        const double room =
            allowance_for(usual_allowance, c, limits[index], reference->systems[rank].value(), seconds);
        least = std::max(
            least, (1 - room) * factor * std::min(measured, slowest_link(*reference, *partners[index])));
      }
    }
    if (needs_rate && rate == 0) found.of_run(Code::no_reference_rate, index);
  }
}

void judge_scores(const Contract& contract, const Run& run, Findings& found) {
  for (const auto& [tier, least] : contract.min_scores) {
    if (tier == contract.waived) continue;
    const double score = sustained_scores_of(run)[tier].value_or(0);
    if (score < least) found.of_run(Code::under_score).at(score, least).with(name_of(tier));
    // As when 0.95 is written for 95%.
    if (100 * least < score) found.of_run(Code::low_score).at(score, least).with(name_of(tier));
  }
}

}  // namespace

Limits limits_of(const Case& c) {
  return {c.floor, c.max_noise, c.max_below_median.value_or(usual_allowance),
          c.max_drift.value_or(usual_allowance), c.max_spread};
}

double unwidened_noise(const Case& c) {
  return std::min(c.max_noise, c.own->is_bound_by_host() ? most_widened : usual_allowance);
}

double allowance_for(double plain, const Case& c, const Limits& limits, const System& system,
                     double seconds) {
  const bool host_bound = c.own->is_bound_by_host() || (system.device.gpu && seconds < launch_bound_seconds);
  const double factor = c.own->pairs() ? link_factor : host_bound ? host_bound_factor : 1;
  const double widened = std::max(factor * plain, limits.max_noise > usual_allowance ? limits.max_noise : 0);
  return std::max(plain, std::min(widened, most_widened));
}

std::vector<Limits> limits_under(const Contract& contract, const Run& run, Findings& found) {
  const std::string difference =
      contract.cases.empty() ? "" : deck_difference(contract.cases, contract.inputs, run);
  if (contract.cases.empty()) found.of_run(Code::no_deck);
  if (!difference.empty()) found.of_run(Code::other_deck).with(difference);
  bool timed = false;
  for (size_t index = 0; index < run.cases.size(); ++index) timed = timed || mean_seconds(run, index) > 0;
  if (contract.max_drift && !(timed && run.duration > 0)) found.of_run(Code::no_soak);
  const double soaked = timed && !run.stopped ? run.duration : 0;
  if (soaked < contract.soak) found.of_run(Code::short_soak).at(soaked, contract.soak);
  judge_scores(contract, run, found);
  if (contract.reference) judge_reference(*contract.reference, found);

  std::vector<Limits> all;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    Limits limits{c.floor, unwidened_noise(c)};
    if (!contract.cases.empty() && difference.empty()) limits = limits_of(contract.cases[index]);
    if (contract.floors) limits.floor = 0;
    limits.max_below_median =
        contract.max_below_median.value_or(std::min(limits.max_below_median, usual_allowance));
    limits.max_drift = contract.max_drift.value_or(std::min(limits.max_drift, usual_allowance));
    if (contract.max_spread) limits.max_spread = contract.max_spread;
    all.push_back(limits);
  }
  set_floors(contract, run, all, found);
  return all;
}

}  // namespace minimove::driver
