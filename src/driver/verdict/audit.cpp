#include "driver/verdict/audit.hpp"

#include "driver/model/sizing.hpp"
#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

void add_differences(const std::string& path, const Json& stated, const Json& derived, Names& found) {
  if (stated.is_object() && derived.is_object()) {
    for (const auto& [key, value] : derived.items()) {
      if (stated.contains(key)) {
        add_differences(fmt::format("{}.{}", path, key), stated[key], value, found);
      } else {
        found.push_back(fmt::format("{}.{} is missing", path, key));
      }
    }
    for (const auto& item : stated.items()) {
      if (!derived.contains(item.key()))
        found.push_back(
            one_line(fmt::format("{}.{} does not follow from the samples and the deck", path, item.key())));
    }
  } else if (stated.is_array() && derived.is_array() && stated.size() == derived.size()) {
    for (size_t i = 0; i < stated.size(); ++i)
      add_differences(fmt::format("{}[{}]", path, i), stated[i], derived[i], found);
  } else if (stated != derived) {
    // Logarithms may differ in their last bits between C libraries.
    const bool numbers = stated.is_number() && derived.is_number();
    if (numbers && std::abs(stated.get<double>() - derived.get<double>()) <=
                       1e-9 * std::abs(derived.get<double>()) + 1e-15)
      return;
    found.push_back(fmt::format("{} is {}, but should be {}", path, dump(stated).substr(0, 200),
                                dump(derived).substr(0, 200)));
  }
}

/// What the raw facts must agree on among themselves.
void check_facts(const std::string& path, const Result& result, Names& found) {
  const Case& c = result.resolved;
  const std::vector<double>& samples = result.samples.seconds;
  if (!result.ran()) return;
  if (!c.skip.empty()) found.push_back(path + " ran, but the deck skips it");
  if (result.shape.rows > 0 && !c.own->could_have(c, result.shape))
    found.push_back(path + ".matrix does not have the sizes that the deck gives");
  if (!c.skip.empty()) return;
  const double bytes = c.work(result.shape).bytes;
  if (samples.empty()) {
    if (c.timing && !c.check_status && bytes > 0)
      found.push_back(path + ".seconds is missing, but the deck times it");
    return;
  }
  // A format may do without its indices, which are at most half of the model's bytes.
  if (result.moved_bytes < (result.shape.nnz > 0 ? bytes / 2 : bytes))
    found.push_back(path + ".moved_bytes is less than the data itself");
  if (!c.timing) found.push_back(path + " has samples, but the deck does not time it");
  if (*std::min_element(samples.begin(), samples.end()) <= 0)
    found.push_back(path + ".seconds.samples has a time that is not positive");
  if (c.iters != unset && static_cast<int64_t>(samples.size()) != c.iters) {
    found.push_back(fmt::format("{}.seconds.samples has {} samples, but the deck fixes {}", path,
                                samples.size(), c.iters));
  }
  const double median = statistics_of(samples).median;
  for (const auto& [algorithm, seconds] : result.candidates) {
    if (seconds < median * (1 - 1e-9))
      found.push_back(
          one_line(fmt::format("{}.candidates: {} was faster than the one kept", path, algorithm)));
  }
}

Record audit_record(const RunFile& run, size_t index, size_t rank, const Machine& machine, Names& found) {
  const Json stated = Json::parse(run.record(index, rank).text);
  const std::string path =
      fmt::format("result {} ({}, {}{})", index, one_line(run.cases[index].name),
                  name_of(run.cases[index].variant), run.ranks() > 1 ? fmt::format(", rank {}", rank) : "");
  Case resolved = run.cases[index];
  try {
    if (resolved.skip.empty()) resolved = resolve_size(resolved, machine);
  } catch (const Skip& cause) {
    resolved.skip = cause.what();
  }
  Result result = result_of(stated, resolved);
  const size_t before = found.size();
  check_facts(path, result, found);
  if (found.size() > before) result.samples = {};
  result.resolved.skip = run.cases[index].skip;
  const Json derived = record_of(result, index, static_cast<int>(rank), machine);
  if (found.size() == before) add_differences(path, stated, derived, found);
  return Record(derived);
}

}  // namespace

Names audit(const RunFile& run, const Json& head, Json& summary) {
  Names found;
  add_differences("deck.sha256", run.deck.at("sha256"), hash_of_cases(run.deck.at("cases")), found);
  add_differences("system", head.at("system"), run.system(), found);
  RunFile derived = run;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (run.systems[rank].is_null()) continue;
    const Machine machine(run.systems[rank]);
    add_differences(fmt::format("run.hosts[{}]", rank), run.hosts[rank], machine.host, found);
    for (size_t index = 0; index < run.cases.size(); ++index) {
      if (run.record(index, rank).present())
        derived.record(index, rank) = audit_record(run, index, rank, machine, found);
    }
  }
  summary = summarise(derived);
  add_differences("summary", head.at("summary"), summary, found);
  return found;
}

}  // namespace minimove::driver
