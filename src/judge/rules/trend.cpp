#include "judge/rules/trend.hpp"

#include <algorithm>
#include <cmath>

#include "judge/rules/matching.hpp"

namespace minimove::driver {
namespace {

CaseReading reading_of(const Record& record, const Case& c, const System& system) {
  // A build may lack a peer.
  CaseReading reading{0,
                      0,
                      {},
                      record.present && record.ran(),
                      record.is(State::failed),
                      record.is(State::skipped) && !is_peer(c.variant) && c.skip.empty()};
  if (!record.timed()) return reading;
  reading.rate = record.sustained();
  reading.uncertainty = record.figures.seconds.uncertainty;
  reading.allowance = allowance_below_median(c, system, record.figures.seconds.median);
  // Under three samples there is no spread to judge by.
  if (record.samples.seconds.size() < 3) reading.allowance.share = reading.allowance.with_noise(1);
  return reading;
}

Sighting sighting_of(const Run& run, size_t rank, const std::vector<Case>& cases,
                     const std::vector<size_t>& columns) {
  Sighting sighting{run.hosts[rank], run.parts.empty() ? run.started : run.parts[run.part_of[rank]].started};
  const std::optional<System>& system = run.systems[rank];
  if (!system) return sighting;
  const Device& device = system->device;
  sighting.id = device.id;
  sighting.model = device.name;
  sighting.serial = device.serial;
  sighting.pci_address = device.gpu ? device.gpu->pci_address : "";
  sighting.finished = run.lost.count(rank) == 0 && !(run.stopped && run.parts.empty());
  for (size_t index = 0; index < cases.size(); ++index) {
    const Record& record = run.record(index, rank);
    sighting.finished = sighting.finished && record.present;
    sighting.readings.resize(std::max(sighting.readings.size(), columns[index] + 1));
    sighting.readings[columns[index]] = reading_of(record, cases[index], *system);
  }
  return sighting;
}

/// A device's latest rate in a case, beside those before it.
struct RateChange {
  CaseReading latest;
  double usual = 0;  ///< 0 if there are none before it.
  double scatter = 0, uncertainty = 0;

  RateChange(const DeviceHistory& device, size_t index) {
    std::vector<double> rates;
    std::vector<double> uncertainties;
    for (const Sighting& sighting : device.sightings) {
      if (sighting.reading(index).rate <= 0) continue;
      if (latest.rate > 0) {
        rates.push_back(latest.rate);
        uncertainties.push_back(latest.uncertainty);
      }
      latest = sighting.reading(index);
    }
    uncertainty = std::hypot(latest.uncertainty, statistics_of(uncertainties).median);
    // Taken from one run to the next, so that a decline is not its own excuse. A step has the noise of both.
    std::vector<double> steps;
    for (size_t i = 1; i < rates.size(); ++i) steps.push_back(rates[i] / rates[i - 1]);
    scatter = steps.size() < 3 ? 0 : statistics_of(steps).spread / std::sqrt(2.0);
    // A slow or lasting decline would drag the median of all of them down with it.
    usual = statistics_of(rates).median;
    rates.resize(std::min<size_t>(3, (rates.size() + 1) / 2));
    usual = std::max(usual, statistics_of(rates).median);
  }
};

/// How far a healthy device's rate may move from run to run, as the machine's devices show it.
double noise_between_runs(const std::vector<DeviceHistory>& devices, size_t index) {
  constexpr size_t least_devices = 8;
  constexpr double five_deviations = 5 / 1.349;  // In interquartile ranges.
  std::vector<double> ratios;
  for (const DeviceHistory& device : devices) {
    if (const RateChange change(device, index); change.usual > 0)
      ratios.push_back(change.latest.rate / change.usual);
  }
  return ratios.size() < least_devices ? 0 : five_deviations * statistics_of(ratios).spread;
}

void judge_case(MachineHistory& history, size_t index) {
  const double noise = noise_between_runs(history.devices, index);
  for (DeviceHistory& device : history.devices) {
    if (device.fate == Fate::vanished || device.fate == Fate::replaced) continue;
    const auto name = [&](Fate fate, const std::string& finding) {
      if (device.fate != Fate::failed) device.fate = fate;
      device.findings.push_back(history.cases[index].text + finding);
    };
    const auto ran = [&](const Sighting& sighting) { return sighting.reading(index).ran; };
    const CaseReading now = device.last().reading(index);
    const RateChange change(device, index);
    const double allowed = change.latest.allowance.with_noise(std::max(noise, 2 * change.scatter));
    if (now.failed) {
      name(Fate::failed, " failed");
    } else if (now.skipped && std::any_of(device.sightings.begin(), device.sightings.end(), ran)) {
      name(Fate::failed, " is now skipped");
    } else if (change.latest.rate * (1 + change.uncertainty) < change.usual * (1 - allowed)) {
      name(Fate::declined,
           fmt::format(" fell by {:.1f}%, from {:.4g} to {:.4g} GB/s",
                       100 * (1 - change.latest.rate / change.usual), change.usual, change.latest.rate));
    }
  }
}

void judge_devices(MachineHistory& history) {
  for (size_t index = 0; index < history.cases.size(); ++index) judge_case(history, index);
  for (DeviceHistory& device : history.devices) {
    if (device.fate == Fate::steady && !device.last().finished) {
      device.fate = Fate::unfinished;
      device.findings.push_back(one_line("it did not finish " + history.runs[device.last().run].file));
    }
    if (device.fate == Fate::steady && device.sightings.size() == 1) device.fate = Fate::fresh;
    if (!device.findings.empty() && device.fate != Fate::replaced) history.exit_status = exit_wrong;
  }
}

}  // namespace

std::optional<double> DeviceHistory::relative(const Sighting& sighting) const {
  std::vector<double> logarithms;
  for (size_t index = 0; index < sighting.readings.size(); ++index) {
    const auto timed = [&](const Sighting& any) { return any.reading(index).rate > 0; };
    if (!timed(sighting)) continue;
    const Sighting& first = *std::find_if(sightings.begin(), sightings.end(), timed);
    logarithms.push_back(std::log(sighting.readings[index].rate / first.readings[index].rate));
  }
  return logarithms.empty() ? std::nullopt : std::optional(std::exp(statistics_of(logarithms).mean));
}

std::vector<size_t> Chronicle::columns_of(const Run& run, const std::string& file) {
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
      history_.cases.push_back({run.cases[index].name, run.case_text(index), run.cases[index].variant});
    columns.push_back(column->second);
  }
  if (!visits_.empty() && history_.cases.size() == known + run.cases.size())
    throw InputError(Location(file), "it has no case in common with " + one_line(visits_[0].first.file));
  return columns;
}

void Chronicle::add(const Run& run, const std::string& file) {
  const std::vector<size_t> columns = columns_of(run, file);
  std::vector<Case> cases = run.cases;
  for (Case& c : cases) {
    if (history_.tolerance) c.max_below_median = history_.tolerance;
  }
  auto& [visit, sightings] = visits_.emplace_back();
  visit.file = file;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    sightings.push_back(sighting_of(run, rank, cases, columns));
    visit.started = std::max(visit.started, sightings.back().started);
    if (const auto& system = run.systems[rank]) {
      terms_["commit"].emplace(system->build.commit, file);
      terms_["back end or compiler"].emplace(
          system->build.backend + system->build.compiler + system->build.flags, file);
      terms_["--tuning"].emplace(system->launch.tuning_sha256, file);
      terms_["number of host threads"].emplace(std::to_string(system->cpu.threads), file);
    }
  }
  std::string inputs;
  for (const FileHash& input : run.deck.inputs) inputs += input.sha256;
  terms_["deck"].emplace(run.deck.sha256, file);
  terms_["content of the input files"].emplace(inputs, file);
  terms_["--duration"].emplace(fmt::to_string(run.duration), file);
}

MachineHistory Chronicle::finish() {
  std::stable_sort(visits_.begin(), visits_.end(),
                   [](const auto& a, const auto& b) { return a.first.started < b.first.started; });
  std::vector<std::vector<Sighting>> runs;
  for (auto& [visit, sightings] : visits_) {
    for (Sighting& sighting : sightings) sighting.run = runs.size();
    history_.runs.push_back(visit);
    runs.push_back(std::move(sightings));
  }
  history_.devices = follow_devices(std::move(runs));
  judge_devices(history_);
  for (const auto& [term, files] : terms_) {
    if (files.size() < 2) continue;
    history_.remarks.push_back(
        one_line(fmt::format("the {} differs among the runs, as in {} and {}, which may change rates", term,
                             files.begin()->second, files.rbegin()->second)));
  }
  const auto is_followed = [](const DeviceHistory& device) { return device.sightings.size() > 1; };
  if (std::none_of(history_.devices.begin(), history_.devices.end(), is_followed))
    history_.remarks.emplace_back("no device is in two runs, so no decline can show");
  return std::move(history_);
}

}  // namespace minimove::driver
