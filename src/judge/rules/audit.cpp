#include "judge/rules/audit.hpp"

#include <algorithm>

#include "common/model/sampling.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

/// What the raw facts must agree on among themselves.
void check_facts(const std::string& path, const Observed& result, const Case& c, bool may_interleave,
                 Names& found) {
  const std::vector<double>& samples = result.samples.seconds;
  if (!result.ran()) return;
  if (!c.skip.empty() || c.sized_by_machine()) return found.push_back(path + " ran, but the deck skips it");
  if (result.shape.rows > 0 && !c.own->could_have(c, result.shape))
    found.push_back(path + ".matrix does not have the sizes that the deck gives");
  const double bytes = c.work(result.shape).bytes;
  if (samples.empty()) {
    if (c.timing && !c.check_status && bytes > 0)
      found.push_back(path + ".seconds is missing, but the deck times it");
    return;
  }
  if (!c.timing) found.push_back(path + " has samples, but the deck does not time it");
  if (*std::min_element(samples.begin(), samples.end()) <= 0)
    found.push_back(path + ".seconds.samples has a time that is not positive");
  if (c.iters != unset && static_cast<int64_t>(samples.size()) != c.iters) {
    found.push_back(fmt::format("{}.seconds.samples has {} samples, but the deck fixes {}", path,
                                samples.size(), c.iters));
  }
  const bool interleaved = result.sampling == Sampling::interleaved;
  if (interleaved && !may_interleave)
    found.push_back(path + " is interleaved, but the deck does not allow that");
  // Candidates are compared before the turns begin, so the one kept was then timed a second time.
  double median = statistics_of(samples).median;
  for (const auto& [algorithm, seconds] : result.candidates) {
    if (interleaved && algorithm == result.algorithm) median = seconds;
  }
  for (const auto& [algorithm, seconds] : result.candidates) {
    if (seconds < median * (1 - 1e-9))
      found.push_back(
          one_line(fmt::format("{}.candidates: {} was faster than the one kept", path, algorithm)));
  }
}

/// A format may do without its indices, which are at most half of the model's bytes.
bool claims_too_few_bytes(const Record& record) {
  return record.timed() && record.moved_bytes < record.figures.bytes / (record.shape.nnz > 0 ? 2 : 1);
}

/// Without its passes a soak would show no drift.
void check_soak(const std::string& path, const Record& record, double duration, Names& found) {
  if (!record.timed()) return;
  const std::vector<double>& medians = record.soak.points;
  if (duration > 0 && (record.soak.count <= 0 || medians.empty()))
    found.push_back(path + ".soak is missing, but the run was a soak");
  if (std::any_of(medians.begin(), medians.end(), [](double seconds) { return seconds <= 0; }))
    found.push_back(path + ".soak.medians has a time that is not positive");
}

bool same_times(const LinkTime& a, const LinkTime& b) {
  return a.median == b.median && a.min == b.min && a.spread == b.spread;
}

/// A slow link must not be hidden by leaving it out, or by mending one end's record. `pairing` is null for a
/// merged run.
void check_links(const std::string& path, const Run& run, const Record& record, const Pairing* pairing,
                 Names& found) {
  std::vector<size_t> peers;
  for (const LinkTime& link : record.links) {
    peers.push_back(link.peer);
    if (link.peer >= run.ranks() || link.peer == record.rank || !run.systems[link.peer] ||
        !(link.min > 0 && link.median >= link.min))
      return found.push_back(path + ".links has one that cannot be");
    const Record& other = run.record(record.index, link.peer);
    const auto back = std::partition_point(other.links.begin(), other.links.end(),
                                           [&](const LinkTime& l) { return l.peer < record.rank; });
    // The two ends of a soak that was cut short may be a pass apart.
    if (other.timed() && (back == other.links.end() || back->peer != record.rank ||
                          (run.duration == 0 && !same_times(link, *back))))
      found.push_back(fmt::format("{}.links differs from rank {}'s on their link", path, link.peer));
  }
  if (pairing == nullptr) return;
  if (run.duration == 0 && !record.links.empty()) {
    std::vector<double> medians;
    for (const LinkTime& link : record.links) medians.push_back(link.median);
    std::sort(medians.begin(), medians.end());
    if (medians[(medians.size() - 1) / 2] != statistics_of(record.samples.seconds).median)
      found.push_back(path + ".seconds are not those of its median link");
  }
  std::vector<size_t> partners;
  for (size_t round = 0; round < pairing->rounds(); ++round) {
    if (const auto partner = pairing->partner(record.rank, round)) partners.push_back(*partner);
  }
  std::sort(partners.begin(), partners.end());
  if (record.timed() ? partners != peers : record.no_partner && !partners.empty())
    found.push_back(path + ".links does not have the partners that the deck gives");
}

void check_joint(const std::string& path, const Run& run, const Record& record, const Pairing* pairing,
                 Names& found) {
  const Case& c = run.cases[record.index];
  if ((!record.links.empty() && !(c.own->pairs() && record.timed())) ||
      (record.ended_by &&
       (!c.is_joint() ||
        (*record.ended_by >= run.ranks() && (run.parts.empty() || record.ended_by != replaced_rank)) ||
        record.ran())))
    return found.push_back(path + " has links or an ended_by that do not belong to it");
  if (record.ran() && (record.share.has_value() != c.distributed ||
                       (record.share && run.parts.empty() && record.share->ranks != run.ranks())))
    found.push_back(path + ".distributed does not agree with the deck and the ranks");
  if (const std::optional<Share>& share = record.share) {
    const Phases& seconds = share->seconds;
    if (std::min({share->first_row, share->rows, share->nnz, share->halo, share->neighbours}) < 0 ||
        share->nnz > record.shape.nnz || std::min({seconds.computing, seconds.packing, seconds.waiting}) < 0)
      found.push_back(path + ".distributed has a size or a time that cannot be");
  }
  if (c.own->pairs()) check_links(path, run, record, pairing, found);
}

/// By rank. Only a file of version 1 may have the first release's yardstick, which it keeps in a merge.
std::vector<Yardstick> yardsticks_of(const Run& run) {
  const auto part_of = [&](size_t rank) { return run.parts.empty() ? 0 : run.part_of[rank]; };
  std::vector<bool> released;
  for (const Part& part : run.parts) released.push_back(part.version == 1);
  if (run.parts.empty()) released.push_back(run.version == 1);
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (run.record(index, rank).figures.least_bytes) released[part_of(rank)] = false;
    }
  }
  std::vector<Yardstick> yardsticks;
  for (size_t rank = 0; rank < run.ranks(); ++rank)
    yardsticks.push_back(released[part_of(rank)] ? Yardstick::moved_bytes : Yardstick::least_bytes);
  return yardsticks;
}

/// All but the summary.
Audit audit_records(const Run& stated) {
  Audit found{stated};
  const std::vector<Yardstick> yardsticks = yardsticks_of(stated);
  std::vector<bool> may_interleave;
  for (const VariantGroup& group : variant_groups(stated.cases))
    may_interleave.resize(group.end, group.interleaved);
  std::map<Pairs, Pairing> pairings;
  const auto pairing_of = [&](const Case& c) -> const Pairing* {
    const std::optional<Pairs> pairs = c.own->pairs();
    return pairs && stated.parts.empty() ? &pairings.try_emplace(*pairs, *pairs, stated.hosts).first->second
                                         : nullptr;
  };
  for (size_t rank = 0; rank < stated.ranks(); ++rank) {
    for (size_t index = 0; index < stated.cases.size(); ++index) {
      Record record = stated.record(index, rank);
      if (!record.present) continue;
      const Case resolved = stated.resolved_case(index, rank);
      const std::string path = record_text(stated, index, rank);
      const size_t before = found.findings.size();
      check_facts(path, record, resolved, may_interleave[index], found.findings);
      check_soak(path, record, stated.duration, found.findings);
      check_joint(path, stated, record, pairing_of(resolved), found.findings);
      if (found.findings.size() > before) {
        record.links.clear();
        found.unsound.emplace(index, rank);
        record.samples = {};
        record.plan_bytes = 0;
      }
      found.run.put(record_of(record, resolved, index, rank, stated.systems[rank].value(), yardsticks[rank]));
      if (claims_too_few_bytes(found.run.record(index, rank)))
        found.findings.push_back(path + ".moved_bytes is less than the data itself");
    }
  }
  return found;
}

/// What a merge guarantees.
void check_parts(const Run& run, Names& found) {
  std::map<std::string, size_t> part_of_host;
  for (size_t rank = 0; rank < run.part_of.size(); ++rank) {
    const size_t part = run.part_of[rank];
    if (run.parts[part].stopped && !(run.stopped && run.lost.count(rank) != 0))
      found.push_back(run.rank_text(rank) + " counts as finished, but its part was stopped early");
    if (part_of_host.emplace(run.hosts[rank], part).first->second != part)
      found.push_back(run.rank_text(rank) + " is of another part than the rest of its host");
  }
}

}  // namespace

Audit audit(const Run& stated) {
  Audit found = audit_records(stated);
  check_parts(stated, found.findings);
  if (stated.earlier) {
    Audit earlier = audit_records(*stated.earlier);
    for (const std::string& finding : earlier.findings) found.findings.push_back("earlier " + finding);
    found.run.earlier = std::make_shared<Run>(std::move(earlier.run));
  }
  found.summary = summarise(found.run);
  return found;
}

std::string record_text(const Run& run, size_t index, size_t rank) {
  return fmt::format("result {} ({}, {}{})", index, one_line(run.cases[index].name),
                     name_of(run.cases[index].variant),
                     run.ranks() > 1 ? fmt::format(", rank {}", rank) : "");
}

}  // namespace minimove::driver
