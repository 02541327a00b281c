// The rules on resumes, and on the attempts in a merged run. A wrong result stays until its host is repaired.
#include <algorithm>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

void note_resumes(const Run& run, const std::vector<Resume>& resumes, Findings& found) {
  for (const Resume& resume : resumes)
    found.of_run(Code::resumed)
        .at(static_cast<double>(resume.cases_kept), static_cast<double>(run.cases.size()))
        .with(resume.time);
}

/// Hosts of one model report slightly different amounts of memory, which changes no rate.
void note_sizes(const Run& run, Findings& found) {
  constexpr double same_size = 1.1;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    std::set<double> sizes;
    for (size_t rank = 0; run.cases[index].sized_by_machine() && rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.timed())
        sizes.insert(record.figures.working_set);
    }
    if (!sizes.empty() && *sizes.rbegin() > same_size * *sizes.begin())
      found.of_run(Code::sizes_differ, index).at(*sizes.begin(), *sizes.rbegin());
  }
}

void judge_earlier(const Run& run, const Run& earlier, const HostKeys& keys, Verdict& verdict) {
  Findings found(verdict, earlier);
  std::map<std::string, std::string> latest_start, repaired;
  std::set<std::pair<std::string, std::string>> devices;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    latest_start[keys.of(run.hosts[rank])] = run.start_of(rank);
    if (run.systems[rank]) devices.emplace(keys.of(run.hosts[rank]), run.systems[rank]->device.id);
  }
  for (const auto& [host, before] : run.repaired)
    repaired[keys.of(host)] = std::max(repaired[keys.of(host)], before);

  std::set<std::pair<std::string, size_t>> attempts;
  for (size_t rank = 0; rank < earlier.ranks(); ++rank) {
    const std::string host = keys.of(earlier.hosts[rank]);
    const Part& part = run.parts[earlier.part_of[rank]];
    const auto add = [&](Code code, size_t index = Findings::none) -> Finding& {
      Finding& finding = found.of_rank(code, rank, index);
      finding.rank.reset();
      return finding;
    };
    if (attempts.emplace(host, earlier.part_of[rank]).second) {
      found.of_host(part.started > latest_start[host] ? Code::outdated : Code::replaced, rank)
          .with(part.file + ", started " + part.started);
    }
    for (size_t index = 0; index < run.cases.size(); ++index) {
      if (const Record& record = earlier.record(index, rank); record.is(State::failed))
        add(part.started < repaired[host] ? Code::repaired : Code::wrong_result, index).with(record.reason);
    }
    const std::optional<System>& system = earlier.systems[rank];
    if (system && system->device.gpu && devices.emplace(host, system->device.id).second)
      add(Code::untested_device);
  }
}

void hold_to_contract(const Run& run, const Terms& terms, Findings& found) {
  const Contract& contract = *terms.contract;
  std::map<std::string, size_t> attempts = attempts_by_host(run, terms.keys);
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const auto host = attempts.extract(terms.keys.of(run.hosts[rank]));
    if (!host) continue;
    if (run.start_of(rank) < contract.not_before)
      found.of_host(Code::too_early, rank).with(contract.not_before);
    if (host.mapped() > contract.max_attempts)
      found.of_host(Code::many_attempts, rank)
          .at(static_cast<double>(host.mapped()), static_cast<double>(contract.max_attempts));
  }
}

}  // namespace

std::map<std::string, size_t> attempts_by_host(const Run& run, const HostKeys& keys) {
  std::set<std::pair<std::string, std::string>> starts;
  for (const Run* own : {&run, run.earlier.get()}) {
    for (size_t rank = 0; own != nullptr && rank < own->ranks(); ++rank)
      starts.emplace(keys.of(own->hosts[rank]), own->start_of(rank));
  }
  std::map<std::string, size_t> attempts;
  for (const auto& start : starts) ++attempts[start.first];
  return attempts;
}

void judge_attempts(const Run& run, const Terms& terms, Verdict& verdict) {
  Findings found(verdict, run);
  note_resumes(run, run.resumes, found);
  if (terms.contract != nullptr) hold_to_contract(run, terms, found);
  if (run.parts.empty()) return;
  const std::set<size_t> counted(run.part_of.begin(), run.part_of.end());
  for (const size_t part : counted) note_resumes(run, run.parts[part].resumes, found);
  if (counted.size() > 1) found.of_run(Code::merged).at(static_cast<double>(counted.size()));
  note_sizes(run, found);
  if (run.earlier) judge_earlier(run, *run.earlier, terms.keys, verdict);
}

}  // namespace minimove::driver
