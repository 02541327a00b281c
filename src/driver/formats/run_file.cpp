#include "driver/formats/run_file.hpp"

#include <filesystem>

#include "driver/formats/cases.hpp"
#include "driver/kernels/registry.hpp"
#include "driver/support/hash.hpp"
#include "driver/support/input_file.hpp"
#include "driver/support/output_file.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_file_bytes = size_t{2} << 30;
constexpr size_t most_records = 5'000'000;

Json hashed(const Names& paths) {
  Json files = Json::array();
  for (const std::string& path : paths) {
    files.push_back({{"file", std::filesystem::path(path).filename()},
                     {"sha256", is_stream(path) ? "unavailable" : sha256_of_file(path)}});
  }
  return files;
}

Json describe_run(const RunFile& run) {
  Json lost = Json::array();
  for (const auto& [rank, reason] : run.lost) lost.push_back({{"rank", rank}, {"reason", reason}});
  return {{"started", run.started}, {"stopped_early", run.stopped},         {"duration", run.duration},
          {"hosts", run.hosts},     {"expected_hosts", run.expected_hosts}, {"lost_ranks", lost}};
}

/// Tools that save JSON again write 1.0 as 1, or the reverse.
void write_whole_numbers_plainly(nlohmann::json& value) {
  if (value.is_structured()) {
    for (nlohmann::json& item : value) write_whole_numbers_plainly(item);
  } else if (value.is_number_float() && std::abs(value.get<double>()) < 0x1p63 &&
             value == std::floor(value.get<double>())) {
    value = value.get<int64_t>();
  }
}

std::string indented(const Json& value) { return value.dump(1, ' ', false, Json::error_handler_t::replace); }

void require_known_version(const Json& head, const Location& where) {
  if (!head.is_object() || !head.contains("schema_version"))
    throw InputError(where, "not a miniMove result file: it has no schema_version");
  if (head["schema_version"] != schema_version) {
    throw InputError(where, fmt::format("its schema_version is {}, and this release reads up to {}",
                                        quote(dump(head["schema_version"])), schema_version));
  }
}

void read_head(const Json& head, const Location& where, RunFile& run) {
  run.deck = head.at("deck");
  const Json& facts = head.at("run");
  std::vector<Case> cases = decode_cases(run.deck.at("cases"), where, registry());
  const auto hosts = facts.at("hosts").get<Names>();
  if (hosts.empty() || hosts.size() * cases.size() > most_records) {
    throw InputError(where, fmt::format("{} ranks and {} cases are outside the limit of 1 to {} records",
                                        hosts.size(), cases.size(), most_records));
  }
  run.shape(std::move(cases), hosts);
  run.started = facts.at("started");
  run.stopped = facts.at("stopped_early");
  run.duration = facts.at("duration");
  run.expected_hosts = facts.at("expected_hosts").get<Names>();
  for (const Json& lost : facts.at("lost_ranks")) {
    if (lost.at("rank").get<size_t>() >= run.ranks())
      throw std::invalid_argument("a lost rank is not one of the run's");
    run.lost[lost["rank"]] = lost.at("reason");
  }
  for (size_t rank = 0; rank < run.ranks(); ++rank)
    run.systems[rank] = run.ranks() > 1 ? head.at("systems").at(rank) : head.at("system");
}

}  // namespace

void RunFile::shape(std::vector<Case> all_cases, Names rank_hosts) {
  cases = std::move(all_cases);
  hosts = std::move(rank_hosts);
  systems.resize(ranks());
  records.resize(cases.size() * ranks());
}

const Json& RunFile::system() const {
  const auto found =
      std::find_if(systems.begin(), systems.end(), [](const Json& system) { return !system.is_null(); });
  return found != systems.end() ? *found : systems[0];
}

std::string RunFile::rank_text(size_t rank) const {
  return one_line(fmt::format("rank {} on {}{}", rank, hosts[rank],
                              systems[rank].is_null() ? "" : " (" + Machine(systems[rank]).device + ")"));
}

std::string RunFile::case_text(size_t index) const {
  const Case& c = cases[index];
  const std::string details = describe(c);
  return fmt::format("{} ({}, {}{}{})", one_line(c.name), name_of(c.precision), name_of(c.variant),
                     details.empty() ? "" : ", ", details);
}

Json describe_deck(const Deck& deck) {
  Json cases = Json::array();
  for (const Case& c : deck.cases) cases.push_back(encode(c));
  return {{"name", deck.name},        {"sha256", hash_of_cases(cases)}, {"scored", deck.scored},
          {"changes", deck.changes},  {"files", hashed(deck.files)},    {"inputs", hashed(input_files(deck))},
          {"cases", std::move(cases)}};
}

std::string hash_of_cases(const Json& cases) {
  nlohmann::json sorted(cases);
  write_whole_numbers_plainly(sorted);
  return sha256(sorted.dump());
}

void write_run_file(const std::string& path, const RunFile& run, const Json& summary) {
  write_file(path, [&](std::ostream& out) {
    out << "{\n\"schema_version\": " << schema_version << ",\n\"summary\": " << indented(summary)
        << ",\n\"system\": " << indented(run.system()) << ",\n\"run\": " << dump(describe_run(run))
        << ",\n\"deck\": " << dump(run.deck) << ",\n";
    if (run.ranks() > 1) {
      for (const Json& system : run.systems)
        out << (&system == run.systems.data() ? "\"systems\": [\n" : ",\n") << dump(system);
      out << "\n],\n";
    }
    out << "\"results\": [";
    const char* separator = "\n";
    for (const Record& record : run.records) {
      if (record.present()) out << std::exchange(separator, ",\n") << record.text;
    }
    out << "\n]\n}\n";
  });
}

RunFile parse_run_file(const std::string& text, const Location& where, Json& head) {
  return reading_fields(where, [&] {
    // Each record is boiled down as soon as it is parsed.
    std::vector<Record> records;
    bool in_results = false;
    head = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& value) {
      if (depth > 32) throw std::invalid_argument("its values are nested past the limit of 32");
      if (depth == 1 && event == Json::parse_event_t::key) in_results = value == "results";
      if (!in_results || depth != 2 || event != Json::parse_event_t::object_end) return true;
      records.emplace_back(value);
      return false;
    });
    require_known_version(head, where);
    RunFile run;
    read_head(head, where, run);
    for (Record& record : records) {
      const auto index = static_cast<size_t>(record.figures.index);
      const auto rank = static_cast<size_t>(record.figures.rank);
      if (index >= run.cases.size() || rank >= run.ranks() || run.systems[rank].is_null() ||
          run.record(index, rank).present()) {
        throw std::invalid_argument(
            fmt::format("the result of case {} on rank {} is repeated, or is not of this run",
                        record.figures.index, record.figures.rank));
      }
      run.record(index, rank) = std::move(record);
    }
    return run;
  });
}

RunFile read_run_file(const std::string& path, Json& head) {
  return parse_run_file(read_file(path, most_file_bytes), Location(path), head);
}

}  // namespace minimove::driver
