#include "judge/rules/facts.hpp"

#include <algorithm>

namespace minimove::driver {
namespace {

/// What the raw facts must agree on among themselves.
void check_facts(const Observed& result, const Case& c, bool may_interleave, Names& found) {
  const std::vector<double>& samples = result.samples.seconds;
  if (!result.ran()) return;
  if (!c.skip.empty() || c.sized_by_machine()) return found.push_back(" ran, but the deck skips it");
  if (result.shape.rows > 0 && !c.own->could_have(c, result.shape))
    found.emplace_back(".matrix does not have the sizes that the deck gives");
  const double bytes = c.work(result.shape).bytes;
  if (samples.empty()) {
    if (c.timing && !c.check_status && bytes > 0)
      found.emplace_back(".seconds is missing, but the deck times it");
    return;
  }
  // A format may do without its indices, which are at most half of the model's bytes.
  if (result.moved_bytes < bytes / (result.shape.nnz > 0 ? 2 : 1))
    found.emplace_back(".moved_bytes is less than the data itself");
  if (!c.timing) found.emplace_back(" has samples, but the deck does not time it");
  if (*std::min_element(samples.begin(), samples.end()) <= 0)
    found.emplace_back(".seconds.samples has a time that is not positive");
  if (c.iters != unset && static_cast<int64_t>(samples.size()) != c.iters) {
    found.push_back(
        fmt::format(".seconds.samples has {} samples, but the deck fixes {}", samples.size(), c.iters));
  }
  const bool interleaved = result.sampling == Sampling::interleaved;
  if (interleaved && !may_interleave) found.emplace_back(" is interleaved, but the deck does not allow that");
  // Candidates are compared before the turns begin, so the one kept was then timed a second time.
  double median = statistics_of(samples).median;
  for (const auto& [algorithm, seconds] : result.candidates) {
    if (interleaved && algorithm == result.algorithm) median = seconds;
  }
  for (const auto& [algorithm, seconds] : result.candidates) {
    if (seconds < median * (1 - 1e-9))
      found.push_back(fmt::format(".candidates: {} was faster than the one kept", algorithm));
  }
}

/// Without its passes a soak would show no drift.
void check_soak(const Record& record, double duration, Names& found) {
  if (!record.timed()) return;
  const std::vector<double>& medians = record.soak.points;
  if (duration > 0 && (record.soak.count <= 0 || medians.empty()))
    found.emplace_back(".soak is missing, but the run was a soak");
  if (std::any_of(medians.begin(), medians.end(), [](double seconds) { return seconds <= 0; }))
    found.emplace_back(".soak.medians has a time that is not positive");
}

bool same_times(const LinkTime& a, const LinkTime& b) {
  return a.median == b.median && a.min == b.min && a.spread == b.spread;
}

/// A slow link must not be hidden by leaving it out, or by mending one end's record. `pairing` is null for a
/// merged run.
void check_links(const Run& run, const Record& record, const Pairing* pairing, Names& found) {
  std::vector<size_t> peers;
  for (const LinkTime& link : record.links) {
    peers.push_back(link.peer);
    if (link.peer >= run.ranks() || link.peer == record.rank || !run.systems[link.peer] ||
        !(link.min > 0 && link.median >= link.min))
      return found.push_back(".links has one that cannot be");
    const Record& other = run.record(record.index, link.peer);
    const auto back = std::partition_point(other.links.begin(), other.links.end(),
                                           [&](const LinkTime& l) { return l.peer < record.rank; });
    // The two ends of a soak that was cut short may be a pass apart.
    if (other.timed() && (back == other.links.end() || back->peer != record.rank ||
                          (run.duration == 0 && !same_times(link, *back))))
      found.push_back(fmt::format(".links differs from rank {}'s on their link", link.peer));
  }
  if (pairing == nullptr) return;
  if (run.duration == 0 && !record.links.empty()) {
    std::vector<double> medians;
    for (const LinkTime& link : record.links) medians.push_back(link.median);
    std::sort(medians.begin(), medians.end());
    if (medians[(medians.size() - 1) / 2] != statistics_of(record.samples.seconds).median)
      found.emplace_back(".seconds are not those of its median link");
  }
  std::vector<size_t> partners;
  for (size_t round = 0; round < pairing->rounds(); ++round) {
    if (const auto partner = pairing->partner(record.rank, round)) partners.push_back(*partner);
  }
  std::sort(partners.begin(), partners.end());
  if (record.timed() ? partners != peers : record.no_partner && !partners.empty())
    found.emplace_back(".links does not have the partners that the deck gives");
}

void check_joint(const Run& run, const Record& record, const Pairing* pairing, Names& found) {
  const Case& c = run.cases[record.index];
  if ((!record.links.empty() && !(c.own->pairs() && record.timed())) ||
      (record.ended_by &&
       (!c.is_joint() ||
        (*record.ended_by >= run.ranks() && (run.parts.empty() || record.ended_by != replaced_rank)) ||
        record.ran())))
    return found.push_back(" has links or an ended_by that do not belong to it");
  if (record.no_partner && !(c.own->pairs() && record.is(State::skipped)))
    found.emplace_back(".no_partner does not belong to it");
  if (record.ran() && (record.share.has_value() != c.distributed ||
                       (record.share && run.parts.empty() && record.share->ranks != run.ranks())))
    found.emplace_back(".distributed does not agree with the deck and the ranks");
  if (const std::optional<Share>& share = record.share) {
    const Phases& seconds = share->seconds;
    if (std::min({share->first_row, share->rows, share->nnz, share->halo, share->neighbours}) < 0 ||
        share->nnz > record.shape.nnz || std::min({seconds.computing, seconds.packing, seconds.waiting}) < 0)
      found.emplace_back(".distributed has a size or a time that cannot be");
  }
  if (c.own->pairs()) check_links(run, record, pairing, found);
}

}  // namespace

Names contradictions_in(const Run& run, const Record& record, const Case& c, bool may_interleave,
                        const Pairing* pairing) {
  Names found;
  check_facts(record, c, may_interleave, found);
  check_soak(record, run.duration, found);
  check_joint(run, record, pairing, found);
  return found;
}

}  // namespace minimove::driver
