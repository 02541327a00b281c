#include "judge/runs/trend.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "judge/rules/matching.hpp"
#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

DeviceReading reading_of(const Run& run, size_t rank, const std::vector<size_t>& columns,
                         std::optional<double> tolerance) {
  DeviceReading reading{run.hosts[rank], run.start_of(rank)};
  const std::optional<System>& system = run.systems[rank];
  if (!system) return reading;
  const Device& device = system->device;
  reading.id = device.id;
  reading.model = device.name;
  reading.serial = device.serial;
  reading.pci_address = device.gpu ? device.gpu->pci_address : "";
  reading.finished = run.lost.count(rank) == 0 && !(run.stopped && run.parts.empty());
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const Case& c = run.cases[index];
    const Record& record = run.record(index, rank);
    const Limits limits = limits_of(c);
    reading.finished = reading.finished && record.present;
    reading.cases.resize(std::max(reading.cases.size(), columns[index] + 1));
    reading.cases[columns[index]] = {
        record.sustained(),
        allowance_for(tolerance.value_or(limits.max_below_median), c, limits, *system,
                      record.figures.seconds.median),
        record.ran(),
        record.is(State::skipped) && !is_peer(c.variant) && c.skip.empty()};  // A build may lack a peer.
  }
  return reading;
}

std::time_t seconds_at(const std::string& time) {
  std::tm fields{};
  strptime(time.c_str(), "%FT%T", &fields);
  return timegm(&fields);
}

}  // namespace

std::optional<double> DeviceHistory::relative(const DeviceReading& reading) const {
  std::vector<double> logarithms;
  for (size_t index = 0; index < reading.cases.size(); ++index) {
    const auto timed = [&](const DeviceReading& any) { return any.in(index).rate > 0; };
    if (!timed(reading)) continue;
    const DeviceReading& first = *std::find_if(readings.begin(), readings.end(), timed);
    logarithms.push_back(std::log(reading.cases[index].rate / first.cases[index].rate));
  }
  return logarithms.empty() ? std::nullopt : std::optional(std::exp(statistics_of(logarithms).mean));
}

std::vector<size_t> HistoryBuilder::columns_of(const Run& run, const std::string& file) {
  std::string key = run.deck.sha256;
  for (size_t index = 0; index < run.cases.size(); ++index)
    key += fmt::format(" {}", run.most_sharers(index));
  const auto [deck, fresh] = known_decks_.try_emplace(key);
  std::vector<size_t>& columns = deck->second;
  if (!fresh) return columns;
  const size_t known = history_.cases.size();
  for (const std::string& identity : case_identities(run)) {
    const size_t index = columns.size();
    const auto [column, added] = column_by_identity_.emplace(identity, history_.cases.size());
    if (added)
      history_.cases.push_back(std::make_shared<CaseLabel>(
          CaseLabel{column->second, run.cases[index].name, run.case_text(index), run.cases[index].variant}));
    columns.push_back(column->second);
  }
  if (!added_.empty() && history_.cases.size() == known + run.cases.size())
    throw InputError(Location(file), "it has no case in common with " + one_line(added_[0].file.file));
  return columns;
}

void HistoryBuilder::add(const Run& run, const FileHash& file) {
  const std::vector<size_t> columns = columns_of(run, file.file);
  Added& added = added_.emplace_back(Added{{file.file}, {}, {}, run.deck.sha256, run.duration});
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::string& hash = run.parts.empty() ? file.sha256 : run.parts[run.part_of[rank]].sha256;
    added.hosts[{run.hosts[rank], hash}].push_back(reading_of(run, rank, columns, history_.tolerance));
    added.file.started = std::max(added.file.started, run.start_of(rank));
    if (const auto& system = run.systems[rank]) {
      setups_["commit"].insert(system->build.commit);
      setups_["back end or compiler"].insert(system->build.backend + system->build.compiler +
                                             system->build.flags);
      setups_["--tuning"].insert(system->launch.tuning_sha256);
      setups_["number of host threads"].insert(std::to_string(system->cpu.threads));
    }
  }
  std::string inputs;
  for (const FileHash& input : run.deck.inputs) inputs += input.sha256;
  setups_["deck"].insert(run.deck.sha256);
  setups_["input files"].insert(inputs);
  setups_["--duration"].insert(fmt::to_string(run.duration));

  keys_.add(run.hosts);
  keys_.add(run.expected_hosts);
  repairs_.insert(repairs_.end(), run.repaired.begin(), run.repaired.end());
  if (run.expected_hosts.size() > expected_hosts_.size()) expected_hosts_ = run.expected_hosts;
  Verdict verdict = judge(run).verdict;
  history_.verdict.binding = history_.verdict.binding || verdict.binding;
  for (Finding& finding : verdict.findings) {
    finding.rank.reset();
    if (finding.fails || finding.code == Code::repaired) added.failures.push_back(std::move(finding));
  }
}

/// A failure holds until its host has run again. That of a case takes the same deck and as long a soak, and a
/// wrong result takes a repair, and even then stays as a note.
void HistoryBuilder::keep_current_failures() {
  std::map<std::string, std::string> repaired;
  for (const auto& [host, before] : repairs_)
    repaired[keys_.of(host)] = std::max(repaired[keys_.of(host)], before);
  std::map<std::string, std::vector<std::pair<std::string, const Added*>>> starts;
  for (const Added& added : added_) {
    for (const auto& [attempt, devices] : added.hosts)
      starts[keys_.of(attempt.first)].emplace_back(devices[0].started, &added);
  }
  for (Added& added : added_) {
    const auto ran_after = [&](const std::string& host, const std::string& time, bool same_test) {
      const auto& runs = starts[keys_.of(host)];
      return std::any_of(runs.begin(), runs.end(), [&](const auto& run) {
        return run.first > time &&
               (!same_test || (run.second->deck == added.deck && run.second->duration >= added.duration));
      });
    };
    const auto all_ran_again = [&](bool same_test) {
      return std::all_of(added.hosts.begin(), added.hosts.end(), [&](const auto& host) {
        return ran_after(host.first.first, host.second[0].started, same_test);
      });
    };
    for (Finding& finding : added.failures) {
      const bool of_case = finding.about != nullptr;
      if (finding.started.empty()) finding.started = added.file.started;
      if (finding.code == Code::wrong_result && finding.started < repaired[keys_.of(finding.host)]) {
        finding.code = Code::repaired;
        finding.fails = false;
      }
      const bool over =
          finding.code != Code::wrong_result && finding.code != Code::repaired &&
          (finding.host.empty() ? all_ran_again(of_case) : ran_after(finding.host, finding.started, of_case));
      if (!over) history_.verdict.findings.push_back(std::move(finding));
    }
  }
}

MachineHistory HistoryBuilder::finish() {
  std::sort(added_.begin(), added_.end(), [](const Added& a, const Added& b) {
    return std::tie(a.file.started, a.file.file) < std::tie(b.file.started, b.file.file);
  });
  // A run that is given twice, as alone and within a merged file, counts once.
  std::map<std::string, std::map<std::tuple<std::string, bool, std::string>, HostReading>> hosts;
  std::map<std::string, std::time_t> last_file;
  for (Added& added : added_) {
    for (auto& [attempt, devices] : added.hosts) {
      const std::string host = keys_.of(attempt.first);
      for (DeviceReading& device : devices) device.run = history_.runs.size();
      hosts[host].try_emplace({devices[0].started, !devices[0].finished, attempt.second}, devices);
      last_file[host] = seconds_at(added.file.started);
    }
    history_.runs.push_back(added.file);
  }
  keep_current_failures();

  // Take the last two runs of the host that ran again most recently. Any other host must have run since
  // halfway between them.
  std::pair<std::time_t, std::time_t> rerun{};
  for (const auto& [host, runs] : hosts) {
    if (runs.size() < 2) continue;
    const auto last = runs.rbegin();
    rerun = std::max(rerun,
                     {seconds_at(std::get<0>(last->first)), seconds_at(std::get<0>(std::next(last)->first))});
  }
  for (auto& [host, runs] : hosts) {
    std::vector<HostReading> in_order;
    for (auto& run : runs) in_order.push_back(std::move(run.second));
    for (DeviceHistory& device : follow_devices(std::move(in_order))) {
      if (device.is_present() && 2 * last_file[host] < rerun.first + rerun.second) {
        device.state = DeviceState::vanished;
        device.change = "its host is missing";
      }
      history_.devices.push_back(std::move(device));
    }
  }

  for (const auto& [setup, values] : setups_) {
    if (values.size() > 1) history_.verdict.add(Code::setups_differ).with(setup);
  }
  judge_history(history_, keys_);
  history_.verdict.spell_hosts(keys_, {&expected_hosts_});
  return std::move(history_);
}

}  // namespace minimove::driver
