#include "judge/rules/merge.hpp"

#include <algorithm>

#include "judge/rules/matching.hpp"

namespace minimove::driver {
namespace {

template <class Item>
void add_new(const std::vector<Item>& items, std::vector<Item>& to) {
  for (const Item& item : items) {
    if (std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
  }
}

std::string how_decks_differ(const Run& first, const Run& run) {
  const auto flags = [](const Run& of) {
    return of.deck.changes.empty() ? "none" : join(of.deck.changes, " ");
  };
  Names differences = deck_differences(first, run);
  if (differences.empty())
    differences.emplace_back("its cases differ in their order, sampling, floors or allowances");
  if (first.deck.changes != run.deck.changes)
    differences.push_back(fmt::format("its overrides are {}, against {}", flags(run), flags(first)));
  return join(differences, "; ");
}

}  // namespace

void Merger::require_same_terms(const Run& run, const std::string& file) const {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(Location(file),
                     one_line(fmt::format("cannot be merged with {}: {}", first_file_, cause)));
  };
  if (run.deck.sha256 != machine_.deck.sha256 || run.cases.size() != machine_.cases.size())
    refuse("it is a run of another deck: " + how_decks_differ(machine_, run));
  const std::vector<FileHash>& inputs = machine_.deck.inputs;
  for (const FileHash& input : run.deck.inputs) {
    if (std::find(inputs.begin(), inputs.end(), input) == inputs.end())
      refuse("it read other contents in the input file " + quote(input.file));
  }
  if (run.deck.inputs.size() != inputs.size()) refuse("it read fewer input files");
  // A short retest would otherwise clear a host that fails only when it is hot.
  if (run.duration != machine_.duration)
    refuse(fmt::format("its --duration is {:g} s, against {:g} s", run.duration, machine_.duration));
}

void Merger::add_terms(const Run& run) {
  DeckFacts& deck = machine_.deck;
  deck.scored = deck.scored || run.deck.scored;
  deck.floored = deck.floored || run.deck.floored;
  add_new(run.deck.changes, deck.changes);
  add_new(run.deck.files, deck.files);
  // A file of version 1 does not say that its deck states the usual max_spread.
  for (size_t index = 0; index < run.cases.size(); ++index) {
    if (run.cases[index].max_spread) machine_.cases[index].max_spread = run.cases[index].max_spread;
  }
  if (run.expected_hosts == last_expected_) return;
  last_expected_ = run.expected_hosts;
  for (const std::string& host : run.expected_hosts) {
    if (expected_.insert(lower(host)).second) machine_.expected_hosts.push_back(host);
  }
}

void Merger::add_attempts(Run run, const std::vector<size_t>& parts) {
  // Thousands of runs are held until the end, so each keeps only what its ranks found.
  run.cases = std::vector<Case>();
  run.expected_hosts = Names();
  Run& source = sources_.emplace_back(std::move(run));
  for (size_t rank = 0; rank < source.ranks(); ++rank) {
    const size_t host = hosts_.of(source.hosts[rank]);
    const size_t part = parts[source.part_of[rank]];
    attempts_.resize(std::max(attempts_.size(), host + 1));
    std::vector<Attempt>& attempts = attempts_[host];
    if (attempts.empty() || attempts.back().source != &source || attempts.back().part != part) {
      // A file that is given again, alone or within a merged one, is no new attempt.
      const auto is_the_same = [&](const Attempt& attempt) { return attempt.part == part; };
      attempts.erase(std::remove_if(attempts.begin(), attempts.end(), is_the_same), attempts.end());
      attempts.push_back({part, &source});
    }
    attempts.back().ranks.push_back(rank);
  }
}

void Merger::add(Run run, const FileHash& file) {
  if (sources_.empty()) {
    first_file_ = file.file;
    machine_.deck = run.deck;
    machine_.cases = run.cases;
    machine_.duration = run.duration;
  }
  require_same_terms(run, file.file);
  add_terms(run);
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
  if (run.earlier) add_attempts(*run.earlier, parts);
  add_attempts(std::move(run), parts);
}

void Merger::gather(const std::vector<Attempt>& attempts, Run& run) {
  Names hosts;
  std::map<std::pair<const Run*, size_t>, size_t> new_ranks;
  for (const Attempt& attempt : attempts) {
    for (const size_t rank : attempt.ranks) {
      new_ranks[{attempt.source, rank}] = hosts.size();
      hosts.push_back(attempt.source->hosts[rank]);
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
      const auto found = new_ranks.find({&source, its_rank});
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

Run Merger::finish() {
  std::vector<Attempt> counted;
  std::vector<Attempt> replaced;
  for (const std::vector<Attempt>& attempts : attempts_) {
    counted.push_back(attempts.back());
    replaced.insert(replaced.end(), attempts.begin(), attempts.end() - 1);
  }
  if (!replaced.empty()) {
    const auto earlier = std::make_shared<Run>(machine_);
    gather(replaced, *earlier);
    machine_.earlier = earlier;
  }
  gather(counted, machine_);
  return std::move(machine_);
}

}  // namespace minimove::driver
