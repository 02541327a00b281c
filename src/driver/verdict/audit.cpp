#include "driver/verdict/audit.hpp"

#include <algorithm>

#include "driver/model/sampling.hpp"
#include "driver/verdict/summary.hpp"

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

Yardstick yardstick_of(const Run& run) {
  for (size_t index = 0; index < run.cases.size(); ++index) {
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (run.record(index, rank).figures.least_bytes) return Yardstick::least_bytes;
    }
  }
  return Yardstick::moved_bytes;
}

}  // namespace

Audit audit(const Run& stated) {
  Audit found{stated};
  const Yardstick yardstick = yardstick_of(stated);
  std::vector<bool> may_interleave;
  for (const VariantGroup& group : variant_groups(stated.cases))
    may_interleave.resize(group.end, group.interleaved);
  for (size_t rank = 0; rank < stated.ranks(); ++rank) {
    for (size_t index = 0; index < stated.cases.size(); ++index) {
      Record record = stated.record(index, rank);
      if (!record.present) continue;
      const Case resolved = stated.resolved_case(index, rank);
      const size_t before = found.findings.size();
      check_facts(record_text(stated, index, rank), record, resolved, may_interleave[index], found.findings);
      if (found.findings.size() > before) {
        found.unsound.emplace(index, rank);
        record.samples = {};
        record.plan_bytes = 0;
      }
      found.run.put(record_of(record, resolved, index, rank, stated.systems[rank].value(), yardstick));
      if (claims_too_few_bytes(found.run.record(index, rank)))
        found.findings.push_back(record_text(stated, index, rank) +
                                 ".moved_bytes is less than the data itself");
    }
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
