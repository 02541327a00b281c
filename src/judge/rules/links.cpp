#include "judge/rules/links.hpp"

#include <algorithm>
#include <set>

#include "judge/rules/allowance.hpp"

namespace minimove::driver {
namespace {

/// A rank or a host is blamed if this share of its links is slow, and at least two.
constexpr double blamed_share = 0.75;

struct TimedLink {
  size_t a, b;  ///< The lower rank first.
  LinkTime time;
  double rate;
  double wanted = 0;  ///< What it fell short of; 0 if it did not.
  bool under_floor = false, explained = false;
};

/// From the slowest to the fastest.
std::vector<TimedLink> timed_links(const Run& run, size_t index) {
  std::vector<TimedLink> links;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const Record& record = run.record(index, rank);
    for (const LinkTime& link : record.links)
      links.push_back({std::min(rank, link.peer), std::max(rank, link.peer), link, record.rate_of(link)});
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
  LinkJudge(const Run& run, size_t index)
      : run_(run),
        case_(run.cases[index]),
        layout_(run.hosts),
        links_(timed_links(run, index)),
        found_{index} {}

  LinkSpread judge() && {
    if (!links_.empty()) judge_rates();
    if (case_.timing && case_.own->pairs() != Pairs::node && layout_.ranks_on.size() > 1)
      find_unlinked_hosts();
    return std::move(found_);
  }

 private:
  void judge_rates() {
    const TimedLink& middle = links_[links_.size() / 2];
    found_ = {found_.index, links_.size(),      links_.front().rate,
              middle.rate,  links_.back().rate, middle.time.median};
    std::map<std::string, std::vector<TimedLink*>> kinds;
    for (TimedLink& link : links_) kinds[kind_of_link(link)].push_back(&link);
    for (const auto& [kind, members] : kinds) check_kind(kind, members);
    for (TimedLink& link : links_) {
      if (link.wanted > 0 || link.rate >= case_.floor) continue;
      link.wanted = case_.floor;
      link.under_floor = true;
    }
    for (const SlowLinks::Of of : {SlowLinks::Of::host, SlowLinks::Of::rank}) {
      for (const bool within : {false, true}) blame(of, within);
    }
    for (const TimedLink& link : links_) {
      if (link.wanted > 0 && !link.explained)
        found_.slow.push_back(
            {SlowLinks::Of::link, link.a, link.b, link.rate, link.wanted, link.under_floor});
    }
  }

  void find_unlinked_hosts() {
    std::vector<bool> linked(layout_.ranks_on.size());
    for (const TimedLink& link : links_) {
      if (!is_within_host(link)) linked[layout_.host_of[link.a]] = linked[layout_.host_of[link.b]] = true;
    }
    const std::vector<Job> jobs = run_.jobs();
    found_.lacks_network =
        std::none_of(jobs.begin(), jobs.end(), [](const Job& job) { return job.spans_hosts; });
    for (size_t host = 0; host < linked.size() && !found_.lacks_network; ++host) {
      const size_t rank = layout_.ranks_on[host][0];
      const Record& record = run_.record(found_.index, rank);
      if (!linked[host] && (record.timed() || record.sat_out()))
        found_.unlinked_hosts.push_back(run_.hosts[rank]);
    }
  }

  bool is_within_host(const TimedLink& link) const {
    return layout_.host_of[link.a] == layout_.host_of[link.b];
  }

  std::vector<int> domains_of(size_t rank) const {
    const System& system = run_.systems[rank].value();
    return system.device.gpu ? system.device.gpu->numa_domains : system.cpu.numa_domains;
  }

  /// The links within a host need not be alike, so each is held against the same link of the other hosts.
  std::string kind_of_link(const TimedLink& link) const {
    const auto [one, other] =
        std::minmax({kind_of(run_.systems[link.a].value()), kind_of(run_.systems[link.b].value())});
    const std::string where = !is_within_host(link) ? "between hosts"
                              : layout_.ranks_on.size() > 1
                                  ? fmt::format("within a host, from its rank {} to {}",
                                                layout_.place_of[link.a], layout_.place_of[link.b])
                              : domains_of(link.a) == domains_of(link.b) ? "within the host"
                                                                         : "between NUMA domains";
    return fmt::format("{}, {}, {}{}", where, run_.record(found_.index, link.a).algorithm, one,
                       one == other ? "" : " and " + other);
  }

  /// `members` go from the slowest to the fastest.
  void check_kind(const std::string& kind, const std::vector<TimedLink*>& members) {
    std::vector<double> rates;
    rates.reserve(members.size());
    for (const TimedLink* link : members) rates.push_back(link->rate);
    const Allowance allowance = allowance_for_links(case_);
    // One slow rank of three spoils two links of the three.
    const TimedLink& standard = *members[members.size() == 3 ? 2 : healthy_median(rates, allowance.share)];
    found_.norms.push_back({kind, members.size(), standard.rate, allowance.share});
    if (members.size() == 1 && links_.size() > 1) found_.alone.emplace_back(standard.a, standard.b);
    for (TimedLink* link : members) {
      const double limit = allowance.with_noise(link->time.spread);
      if (link->rate < standard.rate * (1 - limit) && link->time.min > standard.time.median) {
        link->wanted = standard.rate;
      } else if (link->rate < standard.rate * (1 - allowance.share)) {
        found_.excused.emplace_back(link->a, link->b);
      } else if (standard.rate < link->rate * (1 - limit)) {
        found_.fast.emplace_back(link->a, link->b);
      }
    }
  }

  /// Lays slow links at the door of the hosts or ranks that have little else, among the links within hosts or
  /// those between them.
  void blame(SlowLinks::Of of, bool within) {
    const auto owner = [&](size_t rank) { return of == SlowLinks::Of::host ? layout_.host_of[rank] : rank; };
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
        if (link.wanted == 0) continue;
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
      const bool first = owner(worst.a) == i;
      found_.slow.push_back({of, first ? worst.a : worst.b, first ? worst.b : worst.a, worst.rate,
                             worst.wanted, worst.under_floor, tally.slow.size()});
      for (TimedLink* link : tally.slow) link->explained = true;
    }
  }

  const Run& run_;
  const Case& case_;
  RankLayout layout_;
  std::vector<TimedLink> links_;
  LinkSpread found_;
};

std::string ends_text(const Run& run, size_t a, size_t b) {
  return one_line(fmt::format("between rank {} on {} and rank {} on {}", a, run.hosts[a], b, run.hosts[b]));
}

}  // namespace

LinkSpread judge_links(const Run& run, size_t index) { return LinkJudge(run, index).judge(); }

std::string culprit_text(const Run& run, const SlowLinks& slow) {
  if (slow.of == SlowLinks::Of::link) return "the link " + ends_text(run, slow.rank, slow.peer);
  return slow.of == SlowLinks::Of::rank ? run.rank_text(slow.rank) : "host " + one_line(run.hosts[slow.rank]);
}

std::string reason_text(const Run& run, size_t index, const SlowLinks& slow) {
  return fmt::format(
      "{}: {} {} {:.4g} GB/s, against {} of {:.4g}", run.case_text(index), culprit_text(run, slow),
      slow.count > 1 ? fmt::format("is slow on {} of its links, down to", slow.count) : "is slow, at",
      slow.rate, slow.under_floor ? "a floor" : "its kind's median", slow.wanted);
}

Names remarks_on_links(const Run& run, const LinkSpread& links) {
  Names remarks;
  const auto add = [&](const char* text, const std::vector<std::pair<size_t, size_t>>& pairs) {
    if (pairs.empty()) return;
    remarks.push_back(fmt::format("in {}, {}: {}{}", run.case_text(links.index), text,
                                  ends_text(run, pairs[0].first, pairs[0].second),
                                  pairs.size() > 1 ? fmt::format(", and {} more", pairs.size() - 1) : ""));
  };
  add("only its own noise keeps a link from being called slow, so test it again", links.excused);
  add("a link is well above the median of its kind, so the others may all be slow", links.fast);
  add("a link is the only one of its kind, so it is held against no other", links.alone);
  if (links.lacks_network)
    remarks.push_back(fmt::format("in {}, no link between two hosts was timed", run.case_text(links.index)));
  return remarks;
}

}  // namespace minimove::driver
