#include "judge/rules/audit.hpp"

#include <cmath>
#include <set>

#include "common/model/sampling.hpp"
#include "common/results/system.hpp"
#include "common/support/each.hpp"
#include "judge/rules/facts.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {
namespace {

bool agree(const Json& stated, const Json& derived) {
  if (!stated.is_number() || !derived.is_number()) return stated == derived;
  // Logarithms may differ in their last bits between C libraries.
  return std::abs(stated.get<double>() - derived.get<double>()) <=
         1e-9 * std::abs(derived.get<double>()) + 1e-15;
}

void add_differences(const std::string& path, const Json& stated, const Json& derived, Names& found) {
  if (stated.is_object() && derived.is_object() && stated.size() == derived.size()) {
    for (const auto& [key, value] : derived.items())
      add_differences(fmt::format("{}.{}", path, key), stated.value(key, Json()), value, found);
  } else if (stated.is_array() && derived.is_array() && stated.size() == derived.size()) {
    for (size_t i = 0; i < stated.size(); ++i)
      add_differences(fmt::format("{}[{}]", path, i), stated[i], derived[i], found);
  } else if (stated.is_discarded()) {
    found.push_back(path + " is missing");
  } else if (!agree(stated, derived)) {
    found.push_back(fmt::format("{} is {}, but should be {}", path, dump(stated).substr(0, 200),
                                dump(derived).substr(0, 200)));
  }
}

/// Audits the records of the ranks that count, or those of the earlier attempts.
class RecordAudit {
 public:
  RecordAudit(Run& run, const std::vector<StatedRecord>& stated, const char* prefix, bool is_old)
      : run_(run), stated_(run.cases.size()), found_(run.cases.size()), prefix_(prefix), is_old_(is_old) {
    for (const StatedRecord& record : stated) stated_[record.index].push_back(&record);
    for (const VariantGroup& group : variant_groups(run.cases))
      may_interleave_.resize(group.end, group.interleaved);
  }

  /// A plan's figures depend on those of other cases, so all are derived first.
  void add_to(Names& mismatches) {
    for_each_in_parallel(stated_.size(), 1, [&](size_t index) { derive(index); });
    for_each_in_parallel(stated_.size(), 1, [&](size_t index) { compare_figures(index); });
    for (const Names& found : found_) mismatches.insert(mismatches.end(), found.begin(), found.end());
  }

 private:
  void add(const StatedRecord& record, const Names& faults) {
    const Case& c = run_.cases[record.index];
    for (const std::string& fault : faults) {
      found_[record.index].push_back(
          fmt::format("{}result {} ({}, {}{}){}", prefix_, record.index, c.name, name_of(c.variant),
                      run_.ranks() > 1 ? fmt::format(", rank {}", record.rank) : "", fault));
    }
  }

  void derive(size_t index) {
    std::optional<Pairing> pairing;
    if (const auto pairs = run_.cases[index].own->pairs(); pairs && run_.parts.empty())
      pairing.emplace(*pairs, run_.hosts);
    // Most ranks give a case the same size as the one before.
    std::tuple<int64_t, int64_t, size_t, const Json*> sized_for{};
    Case resolved;
    for (const StatedRecord*& stated : stated_[index]) {
      const size_t rank = stated->rank;
      const System& system = run_.systems[rank].value();
      Names labels;
      const std::tuple sizing(system.device.memory_bytes, system.device.cache_bytes,
                              run_.sharers(index, rank), stated->labels.get());
      if (std::exchange(sized_for, sizing) != sizing) {
        resolved = run_.resolved_case(index, rank);
        add_differences("", *stated->labels, labels_of(resolved), labels);
      }
      if (stated->host != system.host) add_differences(".host", stated->host, system.host, labels);
      add(*stated, labels);

      Record record = run_.record(index, rank);
      if (const Names faults = contradictions_in(run_, record, resolved, may_interleave_[index],
                                                 pairing ? &*pairing : nullptr);
          !faults.empty()) {
        add(*std::exchange(stated, nullptr), faults);
        record.links.clear();
        record.samples = {};
        record.plan_bytes = 0;
      }
      run_.put(record_of(record, resolved, index, rank, system));
    }
  }

  /// A file of an older version lacks the figures that came after it.
  void compare_figures(size_t index) {
    for (const StatedRecord* stated : stated_[index]) {
      if (stated == nullptr) continue;
      Names faults;
      size_t next = 0;
      visit_figures(run_, run_.record(index, stated->rank),
                    [&](const char* group, const char* key, const Json& derived) {
                      const Json& figure = stated->figures.at(next++);
                      if (figure.is_discarded() ? is_old_ : agree(figure, derived)) return;
                      add_differences(
                          group != nullptr ? fmt::format(".{}.{}", group, key) : fmt::format(".{}", key),
                          figure, derived, faults);
                    });
      add(*stated, faults);
    }
  }

  Run& run_;
  std::vector<std::vector<const StatedRecord*>> stated_;  ///< By case. Null once it is found unsound.
  std::vector<Names> found_;
  std::vector<bool> may_interleave_;
  const char* prefix_;
  bool is_old_;
};

void check_systems(const char* key, const Run& run, const Json& stated, Names& found) {
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (!system) continue;
    add_differences(fmt::format("{}.hosts[{}]", key, rank), run.hosts[rank], system->host, found);
    const Json& fields = stated.is_array() ? stated.at(rank) : stated;
    if (!fields.contains("ceiling_gbytes_per_s")) continue;
    const Json ceiling{{"ceiling_gbytes_per_s", fields["ceiling_gbytes_per_s"]},
                       {"ceiling_pattern", fields.at("ceiling_pattern")}};
    add_differences(stated.is_array() ? fmt::format("systems[{}]", rank) : "system", ceiling,
                    {{"ceiling_gbytes_per_s", system->ceilings.best()},
                     {"ceiling_pattern", system->ceilings.best_pattern()}},
                    found);
  }
}

/// What a merge guarantees.
void check_parts(const Run& run, const Run& earlier, Names& found) {
  std::set<size_t> kept(run.part_of.begin(), run.part_of.end());
  kept.insert(earlier.part_of.begin(), earlier.part_of.end());
  if (kept.size() < run.parts.size()) found.push_back("the attempts of some of its parts are gone");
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

Audit audit(RunFile& file) {
  return reading_fields(file.where, [&] {
    const Json& head = file.head;
    const bool is_old = file.run.version < schema_version;
    Audit result{std::move(file.run)};
    Run& run = result.run;
    Names& found = result.mismatches;
    add_differences("deck.sha256", run.deck.sha256, file.cases_sha256, found);
    check_parts(run, file.earlier, found);
    check_systems("run", run, head.at(run.ranks() > 1 ? "systems" : "system"), found);
    if (run.ranks() > 1)
      add_differences("system", encode(decode_system(head.at("system"))), encode(run.system()), found);
    RecordAudit(run, std::exchange(file.records, {}), "", is_old).add_to(found);
    if (file.earlier.ranks() > 0) {
      check_systems("earlier", file.earlier, head["earlier"]["systems"], found);
      RecordAudit(file.earlier, std::exchange(file.earlier_records, {}), "earlier ", is_old).add_to(found);
      run.earlier = std::make_shared<Run>(std::move(file.earlier));
    }

    const Json& summary = head.at("summary");
    const Json figures =
        run.stopped && summary.contains("brief") ? encode(counts_of(run), false) : figures_of(run);
    for (const auto& [key, figure] : figures.items())
      add_differences("summary." + key, summary.value(key, Json()), figure, found);
    return result;
  });
}

Run audited(RunFile& file) {
  Audit result = audit(file);
  const Names& found = result.mismatches;
  if (found.empty()) return std::move(result.run);
  throw InputError(
      file.where,
      fmt::format("it fails the audit, so it was edited or damaged: {}{}", one_line(found[0]),
                  found.size() > 1 ? fmt::format("; minimove audit names {} more", found.size() - 1) : ""));
}

}  // namespace minimove::driver
