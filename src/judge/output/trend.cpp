#include "judge/output/trend.hpp"

#include <utility>

#include "common/results/json.hpp"
#include "common/support/output_file.hpp"

namespace minimove::driver {
namespace {

constexpr Fate named_fates[] = {Fate::declined, Fate::failed, Fate::unfinished, Fate::vanished,
                                Fate::replaced};

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json encode_name(const DeviceHistory& device) {
  return {{"host", device.last().host}, {"device", device.last().id}};
}

Json encode_history(const DeviceHistory& device, size_t cases) {
  Json fields = encode_name(device);
  fields["model"] = device.last().model;
  if (!device.last().serial.empty()) fields["serial"] = device.last().serial;
  fields["state"] = name_of(device.fate);
  fields["findings"] = device.findings;
  for (const Sighting& sighting : device.sightings) {
    Json rates = Json::array();
    for (size_t index = 0; index < cases; ++index)
      rates.push_back(sighting.reading(index).rate > 0 ? Json(sighting.reading(index).rate) : Json());
    fields["points"].push_back({{"run", sighting.run},
                                {"started", sighting.started},
                                {"relative", or_null(device.relative(sighting))},
                                {"gbytes_per_s", rates}});
  }
  return fields;
}

/// All but the devices.
Json encode_overview(const std::string& path, const MachineHistory& history, const Names& inputs) {
  Json fields{{"kind", "trend"}, {"trend_version", 1}, {"tolerance", or_null(history.tolerance)}};
  for (const std::string& input : inputs) fields["inputs"].push_back(path_from(path, input));
  for (const auto& run : history.runs)
    fields["runs"].push_back({{"file", run.file}, {"started", run.started}});
  fields["cases"] = Json::array();
  for (const auto& c : history.cases)
    fields["cases"].push_back({{"name", c.name}, {"variant", name_of(c.variant)}, {"text", c.text}});
  for (const Fate fate : named_fates) {
    Json& list = fields[name_of(fate)] = Json::array();
    for (const DeviceHistory& device : history.devices) {
      if (device.fate == fate) list.push_back(encode_name(device));
    }
  }
  fields["remarks"] = history.remarks;
  fields["exit_status"] = history.exit_status;
  return fields;
}

}  // namespace

void print_history(std::ostream& out, const MachineHistory& history) {
  out << one_line(fmt::format("Runs: {}, from {} to {}", history.runs.size(), history.runs.front().started,
                              history.runs.back().started))
      << '\n';
  for (const Fate fate : named_fates) {
    std::string heading = name_of(fate);
    heading[0] = static_cast<char>(heading[0] - 'a' + 'A');
    for (const DeviceHistory& device : history.devices) {
      if (device.fate != fate) continue;
      const Sighting& last = device.last();
      out << one_line(
                 fmt::format("{}: {}{}", heading, last.host, last.id.empty() ? "" : " (" + last.id + ")"))
          << '\n';
      for (const std::string& finding : device.findings) out << "  - " << one_line(finding) << '\n';
    }
  }
  for (const std::string& remark : history.remarks) out << "Remark: " << remark << '\n';
  std::map<Fate, size_t> tally;
  for (const DeviceHistory& device : history.devices) ++tally[device.fate];
  Names counts;
  for (const auto& [fate, count] : tally) counts.push_back(fmt::format("{} {}", count, name_of(fate)));
  out << "Devices: " << join(counts, ", ") << '\n';
}

bool is_history(std::string_view start) { return start.find("\"trend_version\":") != std::string::npos; }

void write_history(const std::string& path, const MachineHistory& history, const Names& inputs) {
  const Json overview = encode_overview(path, history, inputs);
  write_file(path, [&](std::ostream& out) {
    out << "{\n";
    for (const auto& [key, value] : overview.items()) out << '"' << key << "\": " << dump(value) << ",\n";
    out << "\"devices\": [";
    const char* separator = "\n";
    for (const DeviceHistory& device : history.devices)
      out << std::exchange(separator, ",\n") << dump(encode_history(device, history.cases.size()));
    out << "\n]\n}\n";
  });
}

}  // namespace minimove::driver
