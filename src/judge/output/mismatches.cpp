#include "judge/output/mismatches.hpp"

#include "common/results/record.hpp"
#include "common/results/system.hpp"
#include "common/support/each.hpp"
#include "judge/output/summary.hpp"
#include "judge/rules/progress.hpp"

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
  if (stated == derived) return;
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
  } else if (!is_released_spelling(stated, derived)) {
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

void check_system(const std::string& path, const Json& stated, const std::optional<System>& system,
                  Names& found) {
  if (system) add_differences(path, ceiling_in(stated), ceiling_in(encode(system)), found);
}

void check_hosts(const char* path, const Run& run, Names& found) {
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank])
      add_differences(fmt::format("{}.hosts[{}]", path, rank), run.hosts[rank], system->host, found);
  }
}

void check_systems(const Json& head, const Run& run, Names& found) {
  check_hosts("run", run, found);
  if (run.earlier) check_hosts("earlier", *run.earlier, found);
  if (run.ranks() == 1) return check_system("system", head.at("system"), run.systems[0], found);
  const Json& systems = head.at("systems");
  const auto first =
      std::find_if(systems.begin(), systems.end(), [](const Json& system) { return !system.is_null(); });
  add_differences("system", head.at("system"), first != systems.end() ? *first : Json(), found);
  for (size_t rank = 0; rank < run.ranks(); ++rank)
    check_system(fmt::format("systems[{}]", rank), systems.at(rank), run.systems[rank], found);
}

/// What the reader passed over, though a script would take it for part of the run. A lowered version number
/// would otherwise hide a resume.
void check_unread(const Json& head, const Run& run, Names& found) {
  const std::pair<std::string, bool> fields[] = {{"/systems", run.ranks() > 1},
                                                 {"/run/resumes", run.version > 1},
                                                 {"/deck/floored", run.version > 1},
                                                 {"/run/parts", !run.parts.empty()},
                                                 {"/run/part_of_rank", !run.parts.empty()},
                                                 {"/earlier", run.earlier != nullptr},
                                                 {"/earlier_results", run.earlier != nullptr}};
  for (auto [path, read] : fields) {
    if (read || field_at(head, path).is_null()) continue;
    std::replace(path.begin(), path.end(), '/', '.');
    found.push_back(
        fmt::format("{} does not belong in this file of version {}", path.substr(1), run.version));
  }
}

/// Whether sound JSON is `compact`, which has no blanks outside its strings, laid out another way.
bool differs_only_in_layout(std::string_view text, std::string_view compact) {
  size_t at = 0;
  bool in_string = false;
  bool after_backslash = false;
  for (const char letter : text) {
    if (!in_string && letter <= ' ') continue;
    if (at == compact.size() || letter != compact[at++]) return false;
    if (letter == '"' && !after_backslash) in_string = !in_string;
    after_backslash = letter == '\\' && !after_backslash;
  }
  return at == compact.size();
}

void check_records(const char* prefix, const Run& run, const std::vector<RunFile::Line>& lines,
                   const Audit& audit, Names& found) {
  const auto check = [&](size_t i) {
    const auto& [index, rank, text] = lines[i];
    Names differences;
    if (audit.unsound.count({index, rank}) != 0) return differences;
    if (const std::string derived = line_of(run, run.record(index, rank));
        derived != text && !differs_only_in_layout(text, derived))
      add_differences(prefix + record_text(run, index, rank), Json::parse(text), Json::parse(derived),
                      differences);
    return differences;
  };
  make_in_parallel(lines.size(), records_at_a_time, check, [&](const Names& differences) {
    found.insert(found.end(), differences.begin(), differences.end());
  });
}

}  // namespace

Names mismatches_of(const RunFile& file, const Audit& derived) {
  return reading_fields(file.where, [&] {
    const Run& run = derived.run;
    const Json& head = *file.head;
    Names found = derived.findings;
    add_differences("deck.sha256", run.deck.sha256, file.cases_sha256, found);
    check_unread(head, run, found);
    check_systems(head, run, found);
    check_records("", run, file.records, derived, found);
    if (run.earlier && derived.findings.empty())
      check_records("earlier ", *run.earlier, file.earlier_records, derived, found);
    const Json& summary = head.at("summary");
    const bool brief = run.stopped && summary.contains("brief");
    add_differences("summary", summary, encode(run, brief ? Progress(run).summary() : derived.summary),
                    found);
    return found;
  });
}

Audit read_audited(const std::string& path) { return audited(read_run_file(path)); }

Audit audited(const RunFile& file) {
  Audit derived = audit(file.run);
  const Names found = mismatches_of(file, derived);
  if (found.empty()) return derived;
  throw InputError(
      file.where,
      fmt::format("it fails the audit, so it was edited or damaged: {}{}", one_line(found[0]),
                  found.size() > 1 ? fmt::format("; minimove audit names {} more", found.size() - 1) : ""));
}

}  // namespace minimove::driver
