#include "judge/runs/merge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "judge/rules/matching.hpp"
#include "judge/rules/terms.hpp"

namespace minimove::driver {
namespace {

/// The ranks of one host in one part.
struct Attempt {
  size_t part;
  Run* source;
  std::vector<size_t> ranks;

  template <class Count>
  size_t sum(size_t cases, const Count& count) const {
    size_t total = 0;
    for (const size_t rank : ranks) {
      for (size_t index = 0; index < cases; ++index) total += count(source->record(index, rank));
    }
    return total;
  }
  /// Of the slowest device.
  double rate(size_t index) const {
    double least = HUGE_VAL;
    for (const size_t rank : ranks) {
      const Record& record = source->record(index, rank);
      least = std::min(least, record.sustained());
      for (const LinkTime& link : record.links) least = std::min(least, record.rate_of(link));
    }
    return least;
  }
  /// Of a case that it timed.
  double allowance(const Case& c, size_t index) const {
    return allowance_for(usual_allowance, c, limits_of(c), source->systems[ranks[0]].value(),
                         source->record(index, ranks[0]).figures.seconds.median);
  }
};

template <class Item>
void add_new(const std::vector<Item>& items, std::vector<Item>& to) {
  for (const Item& item : items) {
    if (std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
  }
}

/// By host and part. A run that is given twice, as alone and within a merged file, is one attempt; the copy
/// that has kept the most links stands for it.
std::map<std::string, std::map<size_t, Attempt>> attempts_in(std::deque<Run>& sources, const HostKeys& keys,
                                                             size_t cases) {
  const auto links = [&](const Attempt& attempt) {
    return attempt.sum(cases, [](const Record& r) { return r.links.size(); });
  };
  std::map<std::string, std::map<size_t, Attempt>> hosts;
  for (Run& source : sources) {
    std::map<std::pair<std::string, size_t>, std::vector<size_t>> ranks_of;
    for (size_t rank = 0; rank < source.ranks(); ++rank)
      ranks_of[{keys.of(source.hosts[rank]), source.part_of[rank]}].push_back(rank);
    for (const auto& [place, ranks] : ranks_of) {
      const Attempt attempt{place.second, &source, ranks};
      const auto [held, first] = hosts[place.first].emplace(attempt.part, attempt);
      if (!first && links(attempt) > links(held->second)) held->second = attempt;
    }
  }
  return hosts;
}

/// The one that counts comes last: the latest to start, then the one that was resumed further, then the
/// worse.
void put_in_order(std::vector<Attempt>& attempts, const Run& machine) {
  const size_t cases = machine.cases.size();
  const auto order = [&](const Attempt& attempt) {
    const Part& part = machine.parts[attempt.part];
    double shortfall = 0;
    for (const Attempt& other : attempts) {
      for (size_t index = 0; index < cases && machine.parts[other.part].started == part.started; ++index) {
        if (other.rate(index) <= 0) continue;
        const double behind = 1 - attempt.rate(index) / other.rate(index);
        shortfall = std::max(shortfall, behind / other.allowance(machine.cases[index], index));
      }
    }
    const auto is_noisy = [&](const Record& r) {
      return r.figures.seconds.spread > machine.cases[r.index].max_noise;
    };
    return std::tuple(part.started, part.resumes.size(),
                      attempt.sum(cases, [](const Record& r) { return r.is(State::failed); }), part.stopped,
                      attempt.sum(cases, [](const Record& r) { return !r.is(State::passed); }),
                      SIZE_MAX - attempt.ranks.size(), attempt.sum(cases, is_noisy), shortfall, part.sha256);
  };
  std::map<size_t, decltype(order(attempts[0]))> orders;
  for (const Attempt& attempt : attempts) orders[attempt.part] = order(attempt);
  std::sort(attempts.begin(), attempts.end(),
            [&](const Attempt& a, const Attempt& b) { return orders[a.part] < orders[b.part]; });
}

size_t ranks_in(const std::vector<Attempt>& attempts) {
  size_t ranks = 0;
  for (const Attempt& attempt : attempts) ranks += attempt.ranks.size();
  return ranks;
}

/// Gives `run` the ranks of the attempts. A link to a rank that is not among them is dropped.
void gather(const std::vector<Attempt>& attempts, Run& run) {
  // A rank is known by its part, its host and its place there, whichever copy it comes from.
  using Place = std::tuple<size_t, std::string, size_t>;
  std::map<const Run*, std::vector<Place>> places;
  std::map<Place, size_t> new_ranks;
  Names hosts;
  for (const Attempt& attempt : attempts) {
    const Run& source = *attempt.source;
    std::vector<Place>& known = places[&source];
    std::map<std::pair<size_t, std::string>, size_t> seen;
    for (size_t rank = known.size(); rank < source.ranks(); ++rank)
      known.emplace_back(source.part_of[rank], source.hosts[rank],
                         seen[{source.part_of[rank], source.hosts[rank]}]++);
    for (const size_t rank : attempt.ranks) {
      new_ranks[known[rank]] = hosts.size();
      hosts.push_back(source.hosts[rank]);
    }
  }
  run.shape(run.cases, std::move(hosts));
  run.stopped = false;
  for (const Attempt& attempt : attempts) {
    const Part& part = run.parts[attempt.part];
    Run& source = *attempt.source;
    run.stopped = run.stopped || part.stopped;
    run.started = run.part_of.empty() ? part.started : std::min(run.started, part.started);
    const Run::NewRank new_rank = [&](size_t its_rank) {
      const auto found = new_ranks.find(places[&source].at(its_rank));
      return found == new_ranks.end() ? std::nullopt : std::optional(found->second);
    };
    for (const size_t its_rank : attempt.ranks) {
      const size_t rank = run.part_of.size();
      run.part_of.push_back(attempt.part);
      run.systems[rank] = std::move(source.systems[its_rank]);
      run.take_records(rank, source, its_rank, new_rank);
      if (const auto lost = source.lost.find(its_rank); lost != source.lost.end())
        run.lost[rank] = lost->second;
      if (part.stopped) run.lost.emplace(rank, "its run, " + part.file + ", did not reach its end");
    }
  }
}

}  // namespace

void Merger::require_same_deck(const Run& run, const std::string& file) const {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(Location(file),
                     one_line(fmt::format("cannot be merged with {}: {}", first_file_, cause)));
  };
  if (run.deck.sha256 != machine_.deck.sha256 || run.deck.inputs != machine_.deck.inputs) {
    const std::string difference = deck_difference(machine_.cases, machine_.deck.inputs, run);
    if (!difference.empty()) refuse("it is a run of another deck: " + difference);
  }
  if (run.deck.sha256 != machine_.deck.sha256)
    refuse("it is a run of another deck: its floors or allowances differ");
  // A short retest would otherwise clear a host that fails only when it is hot.
  if (run.duration != machine_.duration)
    refuse(fmt::format("its --duration is {:g} s, against {:g} s", run.duration, machine_.duration));
}

void Merger::add_source(Run run, const std::vector<size_t>& parts) {
  for (size_t& part : run.part_of) part = parts[part];
  // Thousands of runs are held until the end, so each keeps only what its ranks found.
  run.cases = std::vector<Case>();
  run.expected_hosts = Names();
  sources_.push_back(std::move(run));
}

void Merger::add(Run run, const FileHash& file) {
  DeckFacts& deck = machine_.deck;
  if (sources_.empty()) {
    first_file_ = file.file;
    deck = run.deck;
    machine_.cases = run.cases;
    machine_.duration = run.duration;
  }
  require_same_deck(run, file.file);
  deck.scored = deck.scored || run.deck.scored;
  deck.floored = deck.floored || run.deck.floored;
  add_new(run.deck.changes, deck.changes);
  add_new(run.deck.files, deck.files);
  // A max_spread of 5% is not in the deck's hash.
  for (size_t index = 0; index < run.cases.size(); ++index) {
    if (run.cases[index].max_spread) machine_.cases[index].max_spread = run.cases[index].max_spread;
  }
  if (run.expected_hosts != last_expected_)
    expected_.insert(run.expected_hosts.begin(), run.expected_hosts.end());
  last_expected_ = run.expected_hosts;
  for (const auto& [host, before] : run.repaired)
    machine_.repaired[host] = std::max(machine_.repaired[host], before);

  if (run.parts.empty()) {
    run.parts = {{one_line(file.file), file.sha256, run.version, run.started, run.stopped, run.resumes}};
    run.part_of.resize(run.ranks());
  }
  std::vector<size_t> parts;
  for (const Part& part : run.parts) {
    const auto [known, fresh] = part_by_hash_.emplace(part.sha256, machine_.parts.size());
    if (fresh) machine_.parts.push_back(part);
    parts.push_back(known->second);
  }
  if (run.earlier) add_source(*std::exchange(run.earlier, nullptr), parts);
  add_source(std::move(run), parts);
}

Run Merger::finish(const Names& repaired) {
  machine_.expected_hosts.assign(expected_.begin(), expected_.end());
  HostKeys keys;
  for (const Run& source : sources_) keys.add(source.hosts);
  keys.add(machine_.expected_hosts);
  keys.add(repaired);
  std::set<std::string> repaired_keys;
  for (const std::string& host : repaired) repaired_keys.insert(keys.of(host));

  std::vector<Attempt> counted, replaced;
  for (const auto& [host, by_part] : attempts_in(sources_, keys, machine_.cases.size())) {
    std::vector<Attempt> attempts;
    for (const auto& entry : by_part) attempts.push_back(entry.second);
    if (attempts.size() > 1) put_in_order(attempts, machine_);
    const Attempt& last = counted.emplace_back(attempts.back());
    replaced.insert(replaced.end(), attempts.begin(), attempts.end() - 1);
    if (repaired_keys.count(host) != 0)
      machine_.repaired[last.source->hosts[last.ranks[0]]] = machine_.parts[last.part].started;
  }
  if (machine_.cases.size() * std::max(ranks_in(counted), ranks_in(replaced)) > most_records)
    throw InputError(fmt::format("the merged file would be past the limit of {} records", most_records));
  if (!replaced.empty()) {
    const auto earlier = std::make_shared<Run>(machine_);
    gather(replaced, *earlier);
    machine_.earlier = earlier;
  }
  gather(counted, machine_);
  return std::move(machine_);
}

}  // namespace minimove::driver
