#include "driver/formats/mismatches.hpp"

#include "driver/formats/record.hpp"
#include "driver/formats/summary.hpp"
#include "driver/formats/system.hpp"
#include "driver/verdict/progress.hpp"

namespace minimove::driver {
namespace {

/// The first release put a space in a reason for each ASCII control character of a name.
bool is_released_spelling(const Json& stated, const Json& derived) {
  if (!stated.is_string() || !derived.is_string()) return false;
  std::string text = derived.get<std::string>();
  for (char code = 0; code <= ' '; ++code) {
    const std::string escape = escaped(std::string(1, code == ' ' ? '\x7F' : code));
    for (size_t at = 0; (at = text.find(escape, at)) != std::string::npos; ++at)
      text.replace(at, escape.size(), " ");
  }
  return text == escaped(stated.get<std::string>());
}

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
  } else if (stated != derived && !is_released_spelling(stated, derived)) {
    // Logarithms may differ in their last bits between C libraries.
    const bool numbers = stated.is_number() && derived.is_number();
    if (numbers && std::abs(stated.get<double>() - derived.get<double>()) <=
                       1e-9 * std::abs(derived.get<double>()) + 1e-15)
      return;
    found.push_back(fmt::format("{} is {}, but should be {}", path, dump(stated).substr(0, 200),
                                dump(derived).substr(0, 200)));
  }
}

/// The fields of a system that follow from its others.
Json ceiling_in(const Json& system) {
  Json fields = Json::object();
  for (const char* key : {"ceiling_gbytes_per_s", "ceiling_pattern"}) {
    if (system.contains(key)) fields[key] = system[key];
  }
  return fields;
}

}  // namespace

Names mismatches_of(const RunFile& file, const Audit& derived) {
  return reading_fields(file.where, [&] {
    const Run& run = derived.run;
    const Json head = Json::parse(file.head);
    Names found = derived.findings;
    add_differences("deck.sha256", run.deck.sha256, file.cases_sha256, found);
    if (run.ranks() > 1) {
      const Json& systems = head.at("systems");
      const auto first =
          std::find_if(systems.begin(), systems.end(), [](const Json& system) { return !system.is_null(); });
      add_differences("system", head.at("system"), first != systems.end() ? *first : Json(), found);
    }
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      const auto& system = run.systems[rank];
      if (!system) continue;
      add_differences(fmt::format("run.hosts[{}]", rank), run.hosts[rank], system->host, found);
      const bool alone = run.ranks() == 1;
      add_differences(alone ? "system" : fmt::format("systems[{}]", rank),
                      ceiling_in(alone ? head.at("system") : head.at("systems").at(rank)),
                      ceiling_in(encode(system)), found);
    }
    for (const auto& [place, line] : file.records) {
      if (derived.unsound.count(place) != 0) continue;
      add_differences(record_text(run, place.first, place.second), Json::parse(line),
                      encode(run, run.record(place.first, place.second)), found);
    }
    const Json& summary = head.at("summary");
    add_differences("summary", summary,
                    encode(run, summary.contains("brief") ? Progress(run).summary() : derived.summary),
                    found);
    return found;
  });
}

Audit read_audited(const std::string& path, const Registry& registry) {
  const RunFile file = read_run_file(path, registry);
  Audit derived = audit(file.run);
  const Names found = mismatches_of(file, derived);
  if (found.empty()) return derived;
  throw InputError(
      file.where,
      fmt::format("it fails the audit, so it was edited or damaged: {}{}", one_line(found[0]),
                  found.size() > 1 ? fmt::format("; minimove audit names {} more", found.size() - 1) : ""));
}

}  // namespace minimove::driver
