// The rules on what was run, and on whether its rates count.
#include <algorithm>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

constexpr double least_cache_multiple = 4;
constexpr size_t least_scored_samples = 5;

/// Whether the rate of a record that ran can be set against a floor, or count in a score.
void judge_rate(const Run& run, const Record& record, const Limits& limits, Findings& found) {
  const Case& c = run.cases[record.index];
  const bool scored = c.weight > 0 && !is_peer(c.variant);
  if (!scored && limits.floor == 0) return;
  const auto add = [&](Code code) -> Finding& { return found.of_rank(code, record.rank, record.index); };
  const Figures& f = record.figures;
  if (!record.timed() || f.rate <= 0) return void(add(Code::untimed));
  const double ceiling = ceiling_for(*c.function, run.systems[record.rank].value());
  if (f.beyond_hardware) add(Code::beyond_hardware).at(1e-9 * f.least_bytes / f.seconds.median / ceiling);
  if (!scored) return;
  if (ceiling <= 0) add(Code::no_ceiling);
  if (f.cache_multiple < least_cache_multiple)
    add(Code::cache_sized).at(f.cache_multiple, least_cache_multiple);
  if (const size_t samples = record.samples.seconds.size(); samples < least_scored_samples)
    add(Code::few_samples).at(static_cast<double>(samples), least_scored_samples);
  if (f.seconds.spread > limits.max_noise) add(Code::noisy).at(f.seconds.spread, limits.max_noise);
}

/// A case that every rank skips is the deck's affair, and one that only some skip marks those. Of a joint
/// case that one rank ended, only that one is marked. Counts each rank that lacks a record that others have.
void judge_case(const Run& run, size_t index, const Limits& limits, std::vector<size_t>& lacking,
                std::set<std::string>& absent_peers, Findings& found) {
  bool tried = false, ended = false;
  std::vector<size_t> skipped, absent;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const Record& record = run.record(index, rank);
    tried = tried || record.ran() || record.is(State::failed);
    ended = ended || record.ended_by;
    if (!record.present) absent.push_back(rank);
    if (record.is(State::skipped) && !record.ended_by && !record.no_partner) skipped.push_back(rank);
    if (record.is(State::failed)) found.of_rank(Code::wrong_result, rank, index).with(record.reason);
    if (record.is(State::unverified)) found.of_rank(Code::unverified, rank, index).with(record.reason);
    if (record.ran()) judge_rate(run, record, limits, found);
  }
  if (ended) found.of_run(Code::cut_short, index);
  if (tried || ended) {
    for (const size_t rank : skipped)
      found.of_rank(Code::skipped, rank, index).with(run.record(index, rank).reason);
    for (const size_t rank : absent) ++lacking[rank];
  } else if (!skipped.empty() && run.record(index, skipped[0]).no_peer) {
    absent_peers.insert(name_of(run.cases[index].variant));
  } else if (!skipped.empty()) {
    found.of_run(Code::not_run, index).with(run.record(index, skipped[0]).reason);
  }
}

}  // namespace

void judge_results(const Run& run, const Terms& terms, Findings& found) {
  std::vector<size_t> lacking(run.ranks());
  std::set<std::string> absent_peers;
  const bool baseline_only = lacks_tuned_tier(run);
  if (baseline_only) found.of_run(Code::baseline_only);
  for (size_t index = 0; index < run.cases.size(); ++index) {
    if (!baseline_only || run.cases[index].variant != Contender::tuned || terms.cases[index].floor > 0)
      judge_case(run, index, terms.cases[index], lacking, absent_peers, found);
  }
  if (!absent_peers.empty())
    found.of_run(Code::no_peer).with(join({absent_peers.begin(), absent_peers.end()}, " or "));
  for (const auto& [rank, reason] : run.lost) found.of_rank(Code::lost, rank).with(reason);
  // Rank 0 keeps the file, so what it lacks after that rank's loss is no fault of the others.
  const bool collected = !run.parts.empty() || run.lost.count(0) == 0;
  for (size_t rank = 0; rank < run.ranks() && collected; ++rank) {
    if (lacking[rank] > 0 && run.lost.count(rank) == 0)
      found.of_rank(Code::unfinished, rank).at(static_cast<double>(lacking[rank]));
  }

  const Counts counts = counts_of(run);
  const auto total = static_cast<double>(counts.total());
  if (!run.complete()) found.of_run(Code::incomplete).at(total - static_cast<double>(counts.missing), total);
  if (counts.skipped == counts.total()) found.of_run(Code::nothing_ran);
  if (run.deck.scored && scores_of(run).empty()) found.of_run(Code::no_score);
  for (const std::string& flag : run.deck.changes) found.of_run(Code::changed_deck).with(flag);
}

}  // namespace minimove::driver
