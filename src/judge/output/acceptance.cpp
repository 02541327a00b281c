#include "judge/output/acceptance.hpp"

#include <algorithm>

#include "judge/output/causes.hpp"
#include "judge/output/host_ranges.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {
namespace {

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string time_text(double seconds) {
  const char unit = seconds >= 3600 ? 'h' : seconds >= 60 ? 'm' : 's';
  return seconds > 0 ? fmt::format("{:.4g}{}", seconds / time_units.at(unit), unit) : "none";
}

/// Of each case, over the ranks that timed it, or over its links.
std::vector<Statistics> rates_by_case(const Run& run, const Judgement& judgement) {
  std::vector<Statistics> all;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    std::vector<double> rates;
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.timed()) rates.push_back(record.sustained());
    }
    all.push_back(statistics_of(rates));
  }
  for (const Spread& links : judgement.links) all[links.index] = links.rates;
  return all;
}

/// For each rank, its worst against the median of its model.
std::vector<double> shortfalls_of(const Run& run, const Judgement& judgement) {
  std::vector<double> worst(run.ranks());
  for (const Spread& spread : judgement.cases) {
    for (size_t rank = 0; rank < run.ranks() && !run.cases[spread.index].distributed; ++rank) {
      const Record& record = run.record(spread.index, rank);
      for (const Standard& standard : spread.standards) {
        if (record.timed() && standard.kind == run.systems[rank].value().device.name)
          worst[rank] = std::max(worst[rank], 1 - record.sustained() / standard.median);
      }
    }
  }
  return worst;
}

/// In their order. `code` is that of a host's gravest failing finding.
Json encode_hosts(const Run& run, const Judgement& judgement, const std::vector<double>& shortfalls) {
  struct Host {
    double shortfall = 0;
    std::optional<std::pair<bool, Code>> gravest;
  };
  std::map<std::string, Host, decltype(&host_comes_before)> hosts(host_comes_before);
  for (const auto& host : judgement.hosts) hosts[host.second];
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    double& worst = hosts[judgement.hosts.at(judgement.terms.keys.of(run.hosts[rank]))].shortfall;
    worst = std::max(worst, shortfalls[rank]);
  }
  for (const Finding& f : judgement.verdict.findings) {
    if (!f.fails || f.host.empty()) continue;
    Host& host = hosts[f.host];
    const std::pair gravity(shortfall_of(f) > 0, f.code);
    host.shortfall = std::max(host.shortfall, shortfall_of(f));
    host.gravest = std::min(gravity, host.gravest.value_or(gravity));
  }
  Json list = Json::array();
  for (const auto& [name, host] : hosts)
    list.push_back({{"host", name},
                    {"shortfall", host.shortfall},
                    {"code", host.gravest ? Json(name_of(host.gravest->second)) : Json()}});
  return list;
}

std::string projection_text(const Contract* contract) {
  if (contract == nullptr || contract->factors.empty()) return "";
  return fmt::format(", from the reference's rates times up to {:g}",
                     *std::max_element(contract->factors.begin(), contract->factors.end()));
}

/// A term is met if no failing finding has one of its codes.
class TermList {
 public:
  TermList(const Run& run, const Judgement& judgement) : run_(run), judgement_(judgement) {
    for (const Finding& finding : judgement.verdict.findings) {
      if (finding.fails) failed_.insert(finding.code);
    }
  }

  void add_results() {
    const Counts counts = counts_of(run_);
    add("Results", "all run, and right",
        fmt::format("{} right, {} wrong, {} without an answer{}", counts.passed, counts.failed,
                    counts.total() - counts.passed - counts.failed,
                    counts.failed == 0 && failed_.count(Code::wrong_result) != 0
                        ? "; an earlier attempt was wrong"
                        : ""),
        {Code::wrong_result, Code::incomplete, Code::unfinished, Code::lost, Code::skipped, Code::cut_short,
         Code::nothing_ran, Code::not_run, Code::no_peer, Code::unverified});
    const Terms& terms = judgement_.terms;
    const auto devices = devices_by_host(run_, terms.keys);
    size_t fewest = SIZE_MAX;
    for (const auto& host : devices) fewest = std::min(fewest, host.second.count);
    add("Hosts", terms.hosts.empty() ? "any" : fmt::format("{} listed", terms.hosts.size()),
        fmt::format("{} ran", devices.size()), {Code::missing_host, Code::ambiguous_host});
    const size_t stated = terms.contract != nullptr ? terms.contract->devices_per_host : 0;
    const Names models = terms.contract != nullptr ? terms.contract->devices : Names();
    add("Devices of a host",
        (stated > 0 ? std::to_string(stated) : "all") + ", of " +
            (models.empty() ? "one model" : join(models, " or ")),
        fmt::format("at least {}, of {}", fewest, each([](const System& s) { return s.device.name; })),
        {Code::few_devices, Code::other_device, Code::mixed_devices, Code::duplicate_device});
  }

  void add_speed(const std::vector<Statistics>& rates, double worst_shortfall) {
    const Terms& terms = judgement_.terms;
    std::map<Contender, double> least =
        terms.contract != nullptr ? terms.contract->min_scores : decltype(least)();
    std::map<Contender, std::optional<double>> scores = sustained_scores_of(run_);
    for (const auto& tier : least) scores[tier.first];
    for (const auto& [tier, score] : scores) {
      add("Score, " + name_of(tier), least[tier] > 0 ? "at least " + rate_text(least[tier]) + " GB/s" : "any",
          (score ? rate_text(*score) + " GB/s" : "none") + remark_on_score(score_is_unmeasured(run_, tier)),
          {});
      list.back()["met"] = score.value_or(0) >= least[tier] && failed_.count(Code::low_score) == 0;
    }
    double lowest = HUGE_VAL, allowed = HUGE_VAL;
    size_t floors = 0;
    for (size_t index = 0; index < rates.size(); ++index) {
      const Limits& limits = terms.cases[index];
      allowed = std::min(allowed, limits.max_below_median);
      if (limits.floor > 0) ++floors, lowest = std::min(lowest, rates[index].min / limits.floor);
    }
    if (floors > 0) {
      add("Floors",
          fmt::format("every device, in {} case{}{}", floors, floors > 1 ? "s" : "",
                      projection_text(terms.contract)),
          fmt::format("the lowest rate is {:.1f}% of its floor", 100 * lowest),
          {Code::under_floor, Code::untimed, Code::no_reference_rate, Code::low_floor});
      if (lowest < 1) list.back()["met"] = false;  // A link under its floor is a slow link.
    }
    if (run_.ranks() > 1)
      add("Slow devices", "none over " + percent(allowed) + " below the median; up to 25% in noisy cases",
          "the worst is " + percent(worst_shortfall) + " below",
          {Code::slow, Code::slow_link, Code::slow_rank_links, Code::slow_host_links});
  }

  void add_contract(const Contract& contract) {
    double drift = 0, spread = 0;
    for (const Spread& own : judgement_.cases) spread = std::max(spread, own.range());
    if (contract.max_spread)
      add("Spread", "at most " + percent(*contract.max_spread), percent(spread), {Code::spread});
    for (size_t place = 0; run_.duration > 0 && place < run_.cases.size() * run_.ranks(); ++place)
      drift = std::max(drift, run_.record(place / run_.ranks(), place % run_.ranks()).soak.drift());
    if (contract.soak > 0 || contract.max_drift || run_.duration > 0)
      add("Soak",
          (contract.soak > 0 ? "at least " + time_text(contract.soak) : "any") + ", drifting at most " +
              percent(contract.max_drift.value_or(usual_allowance)),
          (run_.stopped ? "cut short" : time_text(run_.duration)) +
              (run_.duration > 0 ? ", drifting " + percent(drift) : ""),
          {Code::short_soak, Code::no_soak, Code::drift});
    std::string first = run_.start_of(0);
    for (size_t rank = 0; rank < run_.ranks(); ++rank) first = std::min(first, run_.start_of(rank));
    if (!contract.not_before.empty())
      add("Date", "from " + contract.not_before, "from " + first.substr(0, 10), {Code::too_early});
    size_t attempts = 0;
    for (const auto& host : attempts_by_host(run_, judgement_.terms.keys))
      attempts = std::max(attempts, host.second);
    add("Attempts of a host", fmt::format("at most {}", contract.max_attempts),
        fmt::format("at most {}", attempts), {Code::many_attempts});
    add("Deck", contract.cases.empty() ? "any" : "the contract's", run_.deck.name,
        {Code::other_deck, Code::changed_deck});
    add("Source",
        (contract.commit.empty() ? "any revision" : contract.commit) +
            (contract.patches ? ", which may be patched" : ", unchanged"),
        each([](const System& s) {
          return s.build.commit.substr(0, 12) + (s.build.dirty ? ", modified" : "");
        }),
        {Code::other_commit, Code::modified_build, Code::loose_arithmetic});
    add("ECC", contract.any_ecc ? "any" : "on", each([](const System& s) -> std::string {
          return !s.device.gpu || !s.device.gpu->ecc ? "unknown" : *s.device.gpu->ecc ? "on" : "off";
        }),
        {Code::ecc_off, Code::ecc_errors});
  }

  Json list = Json::array();

 private:
  void add(const std::string& term, const std::string& wanted, const std::string& measured,
           std::initializer_list<Code> codes) {
    const bool met =
        std::none_of(codes.begin(), codes.end(), [&](Code code) { return failed_.count(code) != 0; });
    list.push_back({{"term", term}, {"wanted", wanted}, {"measured", measured}, {"met", met}});
  }

  template <class Fact>
  std::string each(const Fact& fact) const {
    std::set<std::string> values;
    for (const std::optional<System>& system : run_.systems) {
      if (system) values.insert(fact(*system));
    }
    return values.empty() ? "unknown" : first_few({values.begin(), values.end()});
  }

  const Run& run_;
  const Judgement& judgement_;
  std::set<Code> failed_;
};

}  // namespace

Json encode_acceptance(const Run& run, const Judgement& judgement) {
  const std::vector<Statistics> rates = rates_by_case(run, judgement);
  const std::vector<double> shortfalls = shortfalls_of(run, judgement);
  TermList terms(run, judgement);
  terms.add_results();
  terms.add_speed(rates, *std::max_element(shortfalls.begin(), shortfalls.end()));
  if (judgement.terms.contract != nullptr) terms.add_contract(*judgement.terms.contract);
  Json cases = Json::array();
  for (size_t index = 0; index < rates.size(); ++index) {
    cases.push_back({{"name", run.cases[index].name},
                     {"variant", name_of(run.cases[index].variant)},
                     {"floor", judgement.terms.cases[index].floor},
                     {"min", rates[index].min},
                     {"median", rates[index].median}});
  }
  return {{"deck", run.deck.name},
          {"headline", headline_of(judgement.verdict, judgement.hosts.size())},
          {"causes", encode(causes_of(judgement.verdict, true, &run))},
          {"notes", encode(causes_of(judgement.verdict, false, &run))},
          {"terms", terms.list},
          {"cases", cases},
          {"hosts", encode_hosts(run, judgement, shortfalls)}};
}

}  // namespace minimove::driver
