#include "common/results/tuning_file.hpp"

#include <algorithm>
#include <cmath>

#include "common/results/system.hpp"
#include "common/support/hash.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {
namespace {

constexpr int format_version = 1;
constexpr size_t most_bytes = 1 << 20;

}  // namespace

TuningFile read_tuning_file(const std::string& path) {
  const std::string text = read_file(path, most_bytes);
  const auto line_at = [&](size_t byte) {
    const auto end = text.begin() + static_cast<std::ptrdiff_t>(std::min(byte, text.size()));
    return Location(path, 1 + std::count(text.begin(), end, '\n'));
  };
  const auto line_of = [&](const std::string& key) {
    const size_t byte = text.find('"' + key + '"');
    return byte == std::string::npos ? Location(path) : line_at(byte);
  };
  nlohmann::json file;
  try {
    file = nlohmann::json::parse(text);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const std::string cause = error.what();
    throw InputError(syntax != nullptr ? line_at(syntax->byte - 1) : Location(path),
                     "not a tuning file: " + one_line(cause.substr(cause.find(']') + 2, 300)));
  }
  const auto field = [&](const char* key, const char* kind,
                         bool (nlohmann::json::*is_kind)() const noexcept) -> auto& {
    if (!file.contains(key) || !(file[key].*is_kind)()) {
      throw InputError(
          line_of(key),
          fmt::format("not a tuning file, as `minimove tune` writes: '{}' must be {}", key, kind));
    }
    return file[key];
  };
  if (const auto& version = field("tuning_version", "a number", &nlohmann::json::is_number);
      version != format_version) {
    throw InputError(
        line_of("tuning_version"),
        fmt::format("tuning_version is {}, but this miniMove reads {}", version.dump(), format_version));
  }
  TuningFile read{sha256(text), {}};
  read.tuning.device = field("device", "text", &nlohmann::json::is_string).get<std::string>();
  read.tuning.build = field("build", "text", &nlohmann::json::is_string).get<std::string>();
  for (const auto& item : field("parameters", "an object", &nlohmann::json::is_object).items()) {
    if (!item.value().is_number())
      throw InputError(line_of(item.key()),
                       fmt::format("the parameter {} must be a number", quote(item.key())));
    read.tuning.parameters[item.key()] = item.value().get<double>();
  }
  read.tuning.partial =
      file.contains("partial") && field("partial", "true or false", &nlohmann::json::is_boolean) == true;
  return read;
}

void write_tuning(std::ostream& out, const LaunchTuning& tuning, const std::vector<LaunchTrial>& trials) {
  Json times = Json::object();
  for (const LaunchTrial& trial : trials) {
    for (const auto& [value, time] : trial.times)
      times[trial.parameter][fmt::format("{}", value)] = std::round(1000 * time) / 1000;
  }
  const Json file{{"tuning_version", format_version},
                  {"device", tuning.device},
                  {"build", tuning.build},
                  {"partial", tuning.partial},
                  {"parameters", encode(tuning.parameters)},
                  {"relative_times", times}};
  out << dump(file, 2) << '\n';
}

}  // namespace minimove::driver
