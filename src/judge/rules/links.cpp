// Holds each link against others of its kind, and tells a slow link from a slow device or host. docs/ranks.md
// has the rules.
#include <algorithm>

#include "common/model/pairing.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

/// A rank or a host is blamed if this share of its links is slow, and at least two.
constexpr double blamed_share = 0.75;

struct TimedLink {
  size_t a, b;  ///< The lower rank first.
  double rate;
  double least = 0;  ///< That it must reach.
  bool explained = false;

  bool is_slow() const { return rate < least; }
};

/// From the slowest to the fastest. Each is counted once, at the lower rate if its two ends differ.
std::vector<TimedLink> timed_links(const Run& run, size_t index) {
  std::vector<TimedLink> links;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const Record& record = run.record(index, rank);
    for (const LinkTime& link : record.links)
      links.push_back({std::min(rank, link.peer), std::max(rank, link.peer), record.rate_of(link)});
  }
  const auto ends = [](const TimedLink& link) { return std::pair(link.a, link.b); };
  std::sort(links.begin(), links.end(), [&](const TimedLink& x, const TimedLink& y) {
    return std::pair(ends(x), x.rate) < std::pair(ends(y), y.rate);
  });
  links.erase(std::unique(links.begin(), links.end(),
                          [&](const TimedLink& x, const TimedLink& y) { return ends(x) == ends(y); }),
              links.end());
  std::stable_sort(links.begin(), links.end(),
                   [](const TimedLink& x, const TimedLink& y) { return x.rate < y.rate; });
  return links;
}

class LinkJudge {
 public:
  LinkJudge(const Run& run, size_t index, const Limits& limits, Findings& found)
      : run_(run),
        index_(index),
        limits_(limits),
        found_(found),
        layout_(run.hosts),
        links_(timed_links(run, index)) {}

  /// Nothing if no link was timed.
  std::optional<Spread> judge_rates() {
    if (links_.empty()) return std::nullopt;
    std::vector<double> rates;
    std::map<std::string, std::vector<TimedLink*>> kinds;
    for (TimedLink& link : links_) {
      rates.push_back(link.rate);
      kinds[kind_of(link)].push_back(&link);
    }
    Spread spread{index_, links_.size(), statistics_of(rates)};
    for (const auto& [kind, members] : kinds) spread.standards.push_back(set_standard(kind, members));

    for (const Code code : {Code::slow_host_links, Code::slow_rank_links}) {
      for (const bool within : {false, true}) blame(code, within);
    }
    for (const TimedLink& link : links_) {
      if (!link.is_slow() || link.explained) continue;
      // A link between two hosts shows neither to be at fault.
      Finding& finding = is_within_host(link) ? found_.of_host(Code::slow_link, link.a, index_)
                                              : found_.of_run(Code::slow_link, index_);
      finding.at(link.rate, link.least).ends = {link.a, link.b};
      finding.with(fmt::format("between rank {} on {} and rank {} on {}", link.a, run_.hosts[link.a], link.b,
                               run_.hosts[link.b]));
    }
    return spread;
  }

  void find_unlinked_hosts() {
    std::vector<bool> linked(layout_.ranks_on.size());
    for (const TimedLink& link : links_) {
      if (!is_within_host(link)) linked[layout_.host_of[link.a]] = linked[layout_.host_of[link.b]] = true;
    }
    for (size_t host = 0; host < linked.size() && linked.size() > 1; ++host) {
      const Record& record = run_.record(index_, layout_.ranks_on[host][0]);
      if (!linked[host] && (record.timed() || record.no_partner))
        found_.of_host(Code::unlinked, record.rank, index_);
    }
  }

 private:
  bool is_within_host(const TimedLink& link) const {
    return layout_.host_of[link.a] == layout_.host_of[link.b];
  }
  const System& system_of(size_t rank) const { return run_.systems[rank].value(); }

  std::vector<int> domains_of(size_t rank) const {
    const System& system = system_of(rank);
    return system.device.gpu ? system.device.gpu->numa_domains : system.cpu.numa_domains;
  }

  /// The links within a host need not be alike, so each is held against the same link of the other hosts.
  std::string kind_of(const TimedLink& link) const {
    const auto [one, other] = std::minmax(system_of(link.a).device.name, system_of(link.b).device.name);
    const std::string where = !is_within_host(link) ? "between hosts"
                              : layout_.ranks_on.size() > 1
                                  ? fmt::format("within a host, from its rank {} to {}",
                                                layout_.place_of[link.a], layout_.place_of[link.b])
                              : domains_of(link.a) == domains_of(link.b) ? "within the host"
                                                                         : "between NUMA domains";
    return fmt::format("{}, {}, {}{}", where, run_.record(index_, link.a).algorithm, one,
                       one == other ? "" : " and " + other);
  }

  /// `members` go from the slowest to the fastest.
  Standard set_standard(const std::string& kind, const std::vector<TimedLink*>& members) {
    std::vector<double> rates;
    rates.reserve(members.size());
    for (const TimedLink* link : members) rates.push_back(link->rate);
    const double allowed =
        allowance_for(limits_.max_below_median, run_.cases[index_], limits_, system_of(members[0]->a), 0);
    const double median = median_of_fast(rates, allowed);
    for (TimedLink* link : members) link->least = std::max(limits_.floor, median * (1 - allowed));
    return {kind, members.size(), median, allowed};
  }

  /// Blames the hosts or the ranks whose links are mostly slow, among the links within hosts or those between
  /// them.
  void blame(Code code, bool within) {
    const bool of_hosts = code == Code::slow_host_links;
    const auto owner = [&](size_t rank) { return of_hosts ? layout_.host_of[rank] : rank; };
    struct Tally {
      size_t links = 0;
      std::vector<TimedLink*> slow;
      std::set<size_t> partners;  ///< Of the slow ones.
    };
    std::vector<Tally> tallies(run_.ranks());
    for (TimedLink& link : links_) {
      if (link.explained || is_within_host(link) != within) continue;
      for (const auto& [end, other] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
        if (end > other && owner(end) == owner(other)) continue;
        Tally& tally = tallies[owner(end)];
        ++tally.links;
        if (!link.is_slow()) continue;
        tally.slow.push_back(&link);
        tally.partners.insert(within ? link.a * run_.ranks() + link.b : owner(other));
      }
    }
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Tally& tally = tallies[i];
      if (tally.partners.size() < 2 ||
          static_cast<double>(tally.slow.size()) < blamed_share * static_cast<double>(tally.links))
        continue;
      const TimedLink& worst = *tally.slow[0];
      const size_t rank = owner(worst.a) == i ? worst.a : worst.b;
      (of_hosts ? found_.of_host(code, rank, index_) : found_.of_rank(code, rank, index_))
          .at(worst.rate, worst.least);
      for (TimedLink* link : tally.slow) link->explained = true;
    }
  }

  const Run& run_;
  size_t index_;
  const Limits& limits_;
  Findings& found_;
  RankLayout layout_;
  std::vector<TimedLink> links_;
};

}  // namespace

std::vector<Spread> judge_links(const Run& run, const Terms& terms, Findings& found) {
  std::vector<Spread> spreads;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    if (!c.own->pairs() || !c.timing) continue;
    LinkJudge links(run, index, terms.cases[index], found);
    if (std::optional<Spread> spread = links.judge_rates()) spreads.push_back(std::move(*spread));
    if (c.own->pairs() != Pairs::node) links.find_unlinked_hosts();
  }
  return spreads;
}

}  // namespace minimove::driver
