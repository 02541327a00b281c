// Floors, drift, and the rules for a machine of many ranks. docs/acceptance.md has them.
#include <algorithm>
#include <numeric>
#include <set>

#include "judge/rules/allowance.hpp"
#include "judge/rules/hosts.hpp"
#include "judge/rules/links.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_link_reasons = 20;

template <class Test>
std::vector<size_t> ranks_where(const Run& run, size_t index, const Test& test) {
  std::vector<size_t> ranks;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (test(run.record(index, rank))) ranks.push_back(rank);
  }
  return ranks;
}

class Acceptance {
 public:
  Acceptance(const Run& run, size_t devices_per_host) : run_(run), first_version_(run.version == 1) {
    for (size_t index = 0; index < run.cases.size(); ++index) {
      check_floor(index);
      check_states(index);
      if (run.ranks() > 1) run.cases[index].own->pairs() ? check_links(index) : check_rates(index);
      if (!first_version_) check_drift(index);
    }
    for (const auto& [rank, reason] : run.lost)
      reasons.push_back(run.rank_text(rank) + " was lost: " + one_line(reason));
    check_hosts(devices_per_host);
  }

  MachineSummary machine() const {
    std::vector<size_t> lost;
    for (const auto& entry : run_.lost) lost.push_back(entry.first);
    return {std::set<std::string>(run_.hosts.begin(), run_.hosts.end()).size(),
            {slow_.begin(), slow_.end()},
            {failed_.begin(), failed_.end()},
            lost,
            ranks_sharing_a_device(run_),
            ranks_far_from_their_gpu(run_),
            missing_hosts_,
            cases_,
            short_hosts_,
            links_};
  }

  Names bad_hosts() const {
    std::set<std::string> hosts(missing_hosts_.begin(), missing_hosts_.end());
    for (const std::set<size_t>* ranks : {&slow_, &failed_, &unfinished_}) {
      for (const size_t rank : *ranks) hosts.insert(run_.hosts[rank]);
    }
    for (const auto& entry : run_.lost) hosts.insert(run_.hosts[entry.first]);
    for (const LinkSpread& links : links_) {
      for (const SlowLinks& slow : links.slow) {
        // A link between two hosts shows neither to be at fault.
        if (slow.of != SlowLinks::Of::link || run_.hosts[slow.rank] == run_.hosts[slow.peer])
          hosts.insert(run_.hosts[slow.rank]);
      }
    }
    for (const ShortHost& lacking : short_hosts_) hosts.insert(lacking.host);
    return {hosts.begin(), hosts.end()};
  }

  /// What the rules could not settle.
  void add_remarks(Names& remarks) const {
    const auto add = [&](const char* text, const std::set<size_t>& ranks) {
      if (!ranks.empty()) remarks.push_back(text + run_.ranks_text({ranks.begin(), ranks.end()}));
    };
    add("only its own noise keeps a device from being called slow, so test it again: ", excused_);
    add("a device is well above the median of its kind, so the others may all be slow: ", fast_);
    add("a device is the only one of its kind, so it is held against no other: ", alone_);
    for (const LinkSpread& links : links_) {
      for (std::string& remark : remarks_on_links(run_, links)) remarks.push_back(std::move(remark));
    }
    if (first_version_ &&
        std::any_of(cases_.begin(), cases_.end(), [](const Spread& row) { return !row.within_limit; })) {
      remarks.emplace_back(
          "a file of version 1 is judged by its spread, which fails a large machine that is healthy; "
          "with --contract, each device is held against the median");
    }
  }

  Names reasons;

 private:
  std::string on(const std::vector<size_t>& ranks) const {
    return run_.ranks() > 1 ? " on " + run_.ranks_text(ranks) : "";
  }

  /// The ranks of a distributed product share its time, so it cannot show which of several hosts is slow.
  void mark_slow(size_t index, const std::vector<size_t>& ranks) {
    const std::vector<Job> jobs = run_.cases[index].distributed ? run_.jobs() : std::vector<Job>();
    for (const size_t rank : ranks) {
      if (jobs.empty() || !jobs[run_.job_of(rank)].spans_hosts) slow_.insert(rank);
    }
  }

  void check_floor(size_t index) {
    const double floor = run_.cases[index].floor;
    if (floor == 0) return;
    const bool of_links = run_.cases[index].own->pairs().has_value();
    const auto under = ranks_where(
        run_, index, [&](const Record& r) { return !of_links && r.timed() && r.sustained() < floor; });
    const auto unshown = ranks_where(run_, index, [](const Record& r) {
      return (!r.timed() || r.state != State::passed) && !r.sat_out();
    });
    mark_slow(index, under);
    if (!under.empty()) {
      reasons.push_back(fmt::format("{} is under its floor of {:g} GB/s, at {:.4g}{}", run_.case_text(index),
                                    floor, run_.record(index, under[0]).sustained(), on(under)));
    }
    if (!unshown.empty())
      reasons.push_back(
          fmt::format("{} has a floor, but no verified rate{}", run_.case_text(index), on(unshown)));
  }

  /// A case that every rank skips is the deck's affair; one that only some skip marks those ranks. Of a
  /// joint case that one rank ended, only that one is marked.
  void check_states(size_t index) {
    const bool some_ran = !ranks_where(run_, index, [](const Record& r) { return r.ran(); }).empty();
    const bool ended = !ranks_where(run_, index, [](const Record& r) { return r.ended_by; }).empty();
    for (const State state : {State::failed, State::skipped}) {
      const auto ranks = ranks_where(
          run_, index, [&](const Record& r) { return r.is(state) && !r.ended_by && !r.sat_out(); });
      if (ranks.empty() || (state == State::skipped && !some_ran && !ended)) continue;
      failed_.insert(ranks.begin(), ranks.end());
      if (first_version_ && run_.ranks() == 1) continue;
      reasons.push_back(fmt::format("{}{}{}: {}", run_.case_text(index),
                                    state == State::failed ? " failed" : " was skipped", on(ranks),
                                    one_line(run_.record(index, ranks[0]).reason)));
    }
    const auto cut_off =
        ranks_where(run_, index, [](const Record& r) { return r.ended_by == replaced_rank; });
    if (!cut_off.empty())
      reasons.push_back(fmt::format("{} was ended by an attempt that has been replaced, so run it again{}",
                                    run_.case_text(index), on(cut_off)));
    const auto absent = ranks_where(run_, index, [](const Record& r) { return !r.present; });
    if (some_ran) unfinished_.insert(absent.begin(), absent.end());
  }

  void check_rates(size_t index) {
    std::vector<size_t> ranks = ranks_where(run_, index, [](const Record& r) { return r.timed(); });
    if (ranks.empty()) return;
    rates_.resize(run_.ranks());
    for (const size_t rank : ranks) rates_[rank] = run_.record(index, rank).sustained();
    std::stable_sort(ranks.begin(), ranks.end(), [&](size_t a, size_t b) { return rates_[a] < rates_[b]; });
    const std::vector<double> rates = rates_of(ranks);
    const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(rates.size());
    const double spread = mean > 0 ? (rates.back() - rates.front()) / mean : 0;
    Spread row{index, rates.size(), rates.front(), mean, rates.back(), spread, true};
    const Case& c = run_.cases[index];
    if (first_version_ || c.max_spread) check_spread(rates[rates.size() / 2], row);
    if (!first_version_ && (!c.max_spread || c.max_below_median)) {
      std::map<std::string, std::vector<size_t>> kinds;
      for (const size_t rank : ranks) {
        const std::string team = c.distributed ? fmt::format(", {} together", run_.sharers(index, rank)) : "";
        kinds[kind_of(run_.systems[rank].value()) + team].push_back(rank);
      }
      for (const auto& [kind, members] : kinds) check_kind(kind, members, row);
    }
    for (std::vector<size_t>* named : {&row.slow, &row.fast}) {
      std::sort(named->begin(), named->end());
      named->erase(std::unique(named->begin(), named->end()), named->end());
    }
    mark_slow(index, row.slow);
    cases_.push_back(std::move(row));
  }

  std::vector<double> rates_of(const std::vector<size_t>& ranks) const {
    std::vector<double> rates;
    rates.reserve(ranks.size());
    for (const size_t rank : ranks) rates.push_back(rates_[rank]);
    return rates;
  }

  void check_spread(double middle, Spread& row) {
    const double limit = run_.cases[row.index].max_spread.value_or(usual_allowance);
    row.within_limit = row.spread <= limit;
    if (row.within_limit) return;
    // Some rank is then more than half the allowance from the middle one.
    const auto beyond = [&](double sign) {
      return ranks_where(run_, row.index, [&](const Record& r) {
        return r.timed() && sign * (r.sustained() - middle) > limit * row.mean / 2;
      });
    };
    row.slow = beyond(-1);
    row.fast = beyond(1);
    reasons.push_back(fmt::format(
        "{} spreads by {:.3g}% of its mean, over {:g}%: {}", run_.case_text(row.index), 100 * row.spread,
        100 * limit, row.slow.empty() ? "unusually fast" + on(row.fast) : "slow" + on(row.slow)));
  }

  /// `ranks` go from the slowest to the fastest.
  void check_kind(const std::string& kind, const std::vector<size_t>& ranks, Spread& row) {
    const size_t upper = ranks[upper_third(ranks.size())];
    const Allowance allowance = allowance_below_median(run_.cases[row.index], run_.systems[upper].value(),
                                                       run_.record(row.index, upper).figures.seconds.median);
    const double median = rates_[ranks[healthy_median(rates_of(ranks), allowance.share)]];
    row.norms.push_back({kind, ranks.size(), median, allowance.share});
    if (ranks.size() == 1 && row.ranks > 1) alone_.insert(ranks[0]);
    std::vector<size_t> slow;
    for (const size_t rank : ranks) {
      const double limit = allowance.with_noise(run_.record(row.index, rank).figures.seconds.spread);
      if (rates_[rank] < median * (1 - limit)) {
        slow.push_back(rank);
      } else if (rates_[rank] < median * (1 - allowance.share)) {
        excused_.insert(rank);
      } else if (median < rates_[rank] * (1 - limit)) {
        row.fast.push_back(rank);
        fast_.insert(rank);
      }
    }
    if (slow.empty()) return;
    row.within_limit = false;
    row.slow.insert(row.slow.end(), slow.begin(), slow.end());
    reasons.push_back(fmt::format("{} is {:.3g}% below its median of {:.4g} GB/s, over {:g}%: slow{}",
                                  run_.case_text(row.index), 100 * (1 - rates_[slow[0]] / median), median,
                                  100 * allowance.share, on(slow)));
  }

  void check_links(size_t index) {
    LinkSpread links = judge_links(run_, index);
    const RankLayout layout(run_.hosts);
    for (size_t i = 0; i < links.slow.size(); ++i) {
      const SlowLinks& slow = links.slow[i];
      if (slow.of == SlowLinks::Of::rank) slow_.insert(slow.rank);
      if (slow.of == SlowLinks::Of::host) {
        const std::vector<size_t>& ranks = layout.ranks_on[layout.host_of[slow.rank]];
        slow_.insert(ranks.begin(), ranks.end());
      }
      if (i < most_link_reasons) reasons.push_back(reason_text(run_, index, slow));
    }
    if (links.slow.size() > most_link_reasons)
      reasons.push_back(fmt::format("{}: {} more hosts, ranks or links are slow", run_.case_text(index),
                                    links.slow.size() - most_link_reasons));
    if (!links.unlinked_hosts.empty()) {
      reasons.push_back(one_line(
          fmt::format("{} has no link to another host for {}; run each again in one job with other hosts",
                      run_.case_text(index), join(links.unlinked_hosts, ", "))));
    }
    if (links.links > 0) links_.push_back(std::move(links));
  }

  void check_drift(size_t index) {
    const auto slowing = [&](size_t rank) {
      return slowing_of(run_.cases[index], run_.systems[rank].value(), run_.record(index, rank));
    };
    std::vector<size_t> slowed = ranks_where(run_, index, [&](const Record& r) {
      return r.timed() && r.soak.count > 1 && slowing(r.rank).fails();
    });
    if (slowed.empty()) return;
    mark_slow(index, slowed);
    std::stable_sort(slowed.begin(), slowed.end(),
                     [&](size_t a, size_t b) { return slowing(a).growth > slowing(b).growth; });
    const Slowing worst = slowing(slowed[0]);
    reasons.push_back(fmt::format("{} slowed during the soak, with a drift of {:.1f}%{}, over {:.3g}%{}",
                                  run_.case_text(index), 100 * worst.growth,
                                  worst.since_first_pass ? " since its first pass" : "", 100 * worst.allowed,
                                  on(slowed)));
  }

  void check_hosts(size_t devices_per_host) {
    missing_hosts_ = missing_hosts_of(run_);
    if (!missing_hosts_.empty())
      reasons.push_back(one_line("expected hosts are missing: " + join(missing_hosts_, ", ")));
    short_hosts_ = short_hosts_of(run_, devices_per_host);
    if (first_version_) return;
    Names lacking;
    for (const ShortHost& host : short_hosts_)
      lacking.push_back(fmt::format("{} has {} of {}", host.host, host.devices, host.expected));
    if (!lacking.empty()) reasons.push_back(one_line("hosts are short of devices: " + join(lacking, ", ")));
  }

  const Run& run_;
  bool first_version_;         ///< Its rules were the floors and the spread alone.
  std::vector<double> rates_;  ///< By rank, in the case at hand.
  std::set<size_t> slow_, failed_, unfinished_, excused_, fast_, alone_;
  Names missing_hosts_;
  std::vector<ShortHost> short_hosts_;
  std::vector<Spread> cases_;
  std::vector<LinkSpread> links_;
};

/// A flag may have lowered a floor, or dropped the case that would have failed.
void weigh_changes(const Run& run, Summary& summary) {
  summary.provisos = run.deck.changes;
  if (run.deck.floored && !run.deck.changes.empty()) {
    summary.acceptance.reasons.push_back("the deck has floors, and was changed by " +
                                         one_line(join(run.deck.changes, " ")));
  }
}

}  // namespace

bool has_floor(const std::vector<Case>& cases) {
  return std::any_of(cases.begin(), cases.end(), [](const Case& c) { return c.floor > 0; });
}

void add_acceptance(const Run& run, Summary& summary, const Demands& demands) {
  Acceptance acceptance(run, demands.devices_per_host);
  summary.bad_hosts = acceptance.bad_hosts();
  const bool whole_machine = run.ranks() > 1 || !run.expected_hosts.empty() || demands.devices_per_host > 0;
  const bool applies = whole_machine || demands.acceptance ||
                       (run.version > 1 && (run.duration > 0 || run.deck.floored)) || has_floor(run.cases);
  if (!applies) {
    // The first release kept the reasons of a rank that was lost, though it gave no verdict.
    if (run.version == 1) summary.acceptance.reasons = acceptance.reasons;
    return;
  }
  if (!summary.complete) acceptance.reasons.emplace_back("the run is incomplete");
  summary.acceptance = {true, acceptance.reasons};
  weigh_changes(run, summary);
  acceptance.add_remarks(summary.remarks);
  if (whole_machine) summary.machine = acceptance.machine();
}

}  // namespace minimove::driver
