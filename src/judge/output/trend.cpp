#include "common/results/run_head.hpp"
#include "judge/output/causes.hpp"
#include "judge/output/runs.hpp"
#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

Json encode_name(const DeviceHistory& device) {
  return {{"host", device.last().host}, {"device", device.last().id}};
}

Json encode_device(const MachineHistory& history, const DeviceHistory& device) {
  Json fields = encode_name(device);
  fields["model"] = device.last().model;
  if (!device.last().serial.empty()) fields["serial"] = device.last().serial;
  fields["state"] = name_of(device.state);
  fields["findings"] = Json::array();
  fields["once_wrong"] = false;
  for (const size_t place : device.findings) {
    const Finding& finding = history.verdict.findings[place];
    fields["findings"].push_back(sentence_of(finding));
    if (finding.code == Code::repaired || finding.code == Code::wrong_result) fields["once_wrong"] = true;
  }
  for (const DeviceReading& reading : device.readings) {
    Json rates = Json::array();
    for (size_t index = 0; index < history.cases.size(); ++index)
      rates.push_back(reading.in(index).rate > 0 ? Json(reading.in(index).rate) : Json());
    fields["points"].push_back({{"run", reading.run},
                                {"started", reading.started},
                                {"relative", or_null(device.relative(reading))},
                                {"gbytes_per_s", rates}});
  }
  return fields;
}

/// With any that should have run, and never did.
size_t count_hosts(const MachineHistory& history) {
  Names names = history.verdict.bad_hosts();
  for (const DeviceHistory& device : history.devices) names.push_back(device.last().host);
  HostKeys keys;
  keys.add(names);
  std::set<std::string> hosts;
  for (const std::string& name : names) hosts.insert(keys.of(name));
  return hosts.size();
}

}  // namespace

void print_history(std::ostream& out, const MachineHistory& history) {
  const size_t hosts = count_hosts(history);
  print_causes(out, history.verdict, hosts);
  out << fmt::format("Runs: {}, from {} to {}\n", history.runs.size(), history.runs.front().started,
                     history.runs.back().started);
  std::map<DeviceState, size_t> tally;
  for (const DeviceHistory& device : history.devices) {
    ++tally[device.state];
    if (device.state > DeviceState::fresh && hosts == 1)
      out << one_line(
                 fmt::format("{:<10} {} ({})", name_of(device.state), device.last().host, device.last().id))
          << '\n';
  }
  Names counts;
  for (const auto& [state, count] : tally) counts.push_back(fmt::format("{} {}", count, name_of(state)));
  out << "Devices: " << join(counts, ", ") << '\n';
  print_ending(out, history.verdict, hosts);
}

void write_history(std::ostream& out, const MachineHistory& history, const Names& inputs) {
  Json fields{
      {"kind", "trend"}, {"trend_version", 2}, {"tolerance", or_null(history.tolerance)}, {"inputs", inputs}};
  for (const auto& run : history.runs)
    fields["runs"].push_back({{"file", run.file}, {"started", run.started}});
  for (const auto& c : history.cases)
    fields["cases"].push_back({{"name", c->name}, {"variant", name_of(c->variant)}, {"text", c->text}});
  for (auto state = static_cast<size_t>(DeviceState::slow); state < device_state_names.size(); ++state)
    fields[device_state_names[state]] = Json::array();
  for (const DeviceHistory& device : history.devices) {
    if (device.state > DeviceState::fresh) fields[name_of(device.state)].push_back(encode_name(device));
  }
  fields.update(encode(history.verdict));
  fields["headline"] = headline_of(history.verdict, count_hosts(history));
  fields["causes"] = encode(causes_of(history.verdict, true));
  fields["notes"] = encode(causes_of(history.verdict, false));
  fields["reasons"] = lines_of(history.verdict, true);
  fields["remarks"] = lines_of(history.verdict, false);
  fields["exit_status"] = history.verdict.passed() ? exit_ok : exit_wrong;
  out << "{\n";
  for (const auto& [key, value] : fields.items()) out << dump(key) << ": " << dump(value) << ",\n";
  write_list(out, "devices", history.devices.size(),
             [&](size_t i) { return dump(encode_device(history, history.devices[i])); });
  out << "\n}\n";
}

}  // namespace minimove::driver
