// The rules that take several runs of a device.
#include <algorithm>
#include <cmath>

#include "judge/rules/verdict.hpp"
#include "judge/runs/trend.hpp"

namespace minimove::driver {
namespace {

/// A device's latest rate in a case, beside those before it.
struct RateChange {
  CaseReading latest;
  double usual = 0;  ///< 0 if there are none before it.
  double scatter = 0;

  RateChange(const DeviceHistory& device, size_t index) {
    std::vector<double> rates;
    for (const DeviceReading& reading : device.readings) {
      if (reading.in(index).rate <= 0) continue;
      if (latest.rate > 0) rates.push_back(latest.rate);
      latest = reading.in(index);
    }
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

Finding& add(MachineHistory& history, Code code, const DeviceHistory& device, size_t index = Findings::none) {
  Finding& finding = history.verdict.add(code);
  finding.host = device.last().host;
  finding.device = device.last().id;
  finding.started = device.last().started;
  if (index != Findings::none) finding.about = history.cases[index];
  return finding;
}

/// A device is held against its own past, and against the others of its model, which may be in other files.
void judge_case(MachineHistory& history, size_t index) {
  const double noise = noise_between_runs(history.devices, index);
  std::map<std::string, std::vector<double>> models;
  for (const DeviceHistory& device : history.devices) {
    if (device.is_present() && device.last().in(index).rate > 0)
      models[device.last().model].push_back(device.last().in(index).rate);
  }
  for (auto& model : models) std::sort(model.second.begin(), model.second.end());

  for (const DeviceHistory& device : history.devices) {
    if (!device.is_present()) continue;
    const CaseReading now = device.last().in(index);
    const auto ran = [&](const DeviceReading& reading) { return reading.in(index).ran; };
    if (now.skipped && std::any_of(device.readings.begin(), device.readings.end(), ran))
      add(history, Code::skipped, device, index).with("it ran before");
    const RateChange change(device, index);
    const double plain = change.latest.allowance;
    const double share = 1 - std::clamp(std::max(noise, 2 * change.scatter), plain, 2 * plain);
    const double least = share * change.usual;
    if (change.latest.rate < least)
      add(history, Code::declined, device, index).at(change.latest.rate, least, change.usual);
    if (now.rate <= 0) continue;
    const double median = median_of_fast(models[device.last().model], plain);
    if (now.rate < share * median)
      add(history, Code::slow, device, index).at(now.rate, share * median, median);
  }
}

/// The devices that are there now are held to the rules on hosts, as they would be in one merged file.
void judge_together(MachineHistory& history, const HostKeys& keys) {
  std::vector<const DeviceHistory*> present;
  Names hosts;
  std::map<std::string, std::string> starts;
  for (const DeviceHistory& device : history.devices) {
    if (!device.is_present() || device.last().id.empty()) continue;
    present.push_back(&device);
    hosts.push_back(device.last().host);
    starts[hosts.back()] = device.last().started;
  }
  Run machine;
  machine.shape({}, hosts);
  for (size_t rank = 0; rank < present.size(); ++rank) {
    Device& device = machine.systems[rank].emplace().device;
    device.id = present[rank]->last().id;
    device.name = present[rank]->last().model;
    device.gpu.emplace();  // So that it is known by its id.
  }
  Verdict verdict{history.verdict.binding};
  Findings found(verdict, machine);
  judge_hosts(machine, {nullptr, {}, keys}, found);
  for (Finding& finding : verdict.findings) {
    finding.rank.reset();
    finding.started = starts[finding.host];
    if (finding.fails) history.verdict.findings.push_back(std::move(finding));
  }
}

DeviceState state_for(Code code) {
  if (code == Code::declined) return DeviceState::declined;
  if (code == Code::slow || code == Code::under_floor) return DeviceState::slow;
  return code == Code::lost || code == Code::unfinished ? DeviceState::unfinished : DeviceState::failed;
}

}  // namespace

void judge_history(MachineHistory& history, const HostKeys& keys) {
  std::map<std::pair<std::string, std::string>, DeviceHistory*> by_name;
  bool followed = false;
  for (DeviceHistory& device : history.devices) {
    for (const DeviceReading& reading : device.readings)
      by_name[{keys.of(reading.host), reading.id}] = &device;
    followed = followed || device.readings.size() > 1;
    if (device.state == DeviceState::replaced) add(history, Code::exchanged, device).with(device.change);
    if (device.state == DeviceState::vanished) add(history, Code::vanished, device).with(device.change);
    if (device.is_present() && device.readings.size() == 1) device.state = DeviceState::fresh;
    if (device.is_present() && !device.last().finished) device.state = DeviceState::unfinished;
  }
  if (!followed) history.verdict.add(Code::not_followed);
  judge_together(history, keys);
  for (size_t index = 0; index < history.cases.size(); ++index) judge_case(history, index);

  // A run may have been given twice, and its own rules may have found the same.
  std::set<Names> seen;
  for (Finding& finding : std::exchange(history.verdict.findings, {})) {
    const Names name{name_of(finding.code),
                     keys.of(finding.host),
                     finding.device,
                     finding.started,
                     finding.about ? finding.about->text : "",
                     finding.detail};
    if (!seen.insert(name).second) continue;
    if (const auto device = by_name.find({name[1], finding.device}); device != by_name.end()) {
      device->second->findings.push_back(history.verdict.findings.size());
      if (finding.fails) device->second->state = std::max(device->second->state, state_for(finding.code));
    }
    history.verdict.findings.push_back(std::move(finding));
  }
}

}  // namespace minimove::driver
