#include "common/results/run_head.hpp"

#include <ctime>
#include "common/results/cases.hpp"
#include "common/results/system.hpp"
#include "common/support/each.hpp"
#include "common/support/hash.hpp"

namespace minimove::driver {
namespace {

/// Tools that save JSON again write 1.0 as 1, or the reverse.
void write_whole_numbers_plainly(nlohmann::json& value) {
  if (value.is_structured()) {
    for (nlohmann::json& item : value) write_whole_numbers_plainly(item);
  } else if (value.is_number_float() && std::abs(value.get<double>()) < 0x1p63 &&
             value == std::floor(value.get<double>())) {
    value = value.get<int64_t>();
  }
}

/// Of the cases as JSON with sorted keys, no blanks, whole numbers without a point, and no max_spread of 5%.
std::string hash_of_cases(const Json& cases) {
  nlohmann::json sorted(cases);
  for (nlohmann::json& c : sorted) {
    if (c.contains("max_spread") && c["max_spread"] == 0.05) c.erase("max_spread");
  }
  write_whole_numbers_plainly(sorted);
  return sha256(sorted.dump());
}

Json encode_cases(const std::vector<Case>& cases) {
  Json list = Json::array();
  for (const Case& c : cases) list.push_back(encode(c));
  return list;
}

Json encode_files(const std::vector<FileHash>& files) {
  Json list = Json::array();
  for (const FileHash& file : files) list.push_back({{"file", file.file}, {"sha256", file.sha256}});
  return list;
}

std::vector<FileHash> decode_files(const Json& list) {
  std::vector<FileHash> files;
  for (const Json& file : list) files.push_back({file.at("file"), file.at("sha256")});
  return files;
}

Json encode_deck(const Run& run) {
  const DeckFacts& deck = run.deck;
  return {{"name", deck.name},
          {"sha256", deck.sha256},
          {"scored", deck.scored},
          {"floored", deck.floored},
          {"changes", deck.changes},
          {"files", encode_files(deck.files)},
          {"inputs", encode_files(deck.inputs)},
          {"cases", encode_cases(run.cases)}};
}

DeckFacts decode_deck(const Json& deck) {
  return {deck.at("name"),
          deck.at("sha256"),
          deck.at("scored"),
          deck.at("changes").get<Names>(),
          decode_files(field_at(deck, "/files")),
          decode_files(field_at(deck, "/inputs")),
          deck.at("floored")};
}

Json encode_resumes(const std::vector<Resume>& resumes) {
  Json list = Json::array();
  for (const Resume& resume : resumes)
    list.push_back({{"time", resume.time}, {"sha256", resume.sha256}, {"cases_kept", resume.cases_kept}});
  return list;
}

std::vector<Resume> decode_resumes(const Json& list) {
  std::vector<Resume> resumes;
  for (const Json& resume : list.get_ref<const Json::array_t&>())
    resumes.push_back({resume.at("time"), resume.at("sha256"), resume.at("cases_kept")});
  return resumes;
}

Json encode_part(const Part& part) {
  return {
      {"file", part.file},       {"sha256", part.sha256},         {"schema_version", part.version},
      {"started", part.started}, {"stopped_early", part.stopped}, {"resumes", encode_resumes(part.resumes)}};
}

/// Attempts are put in order by it, as text.
std::string decode_time(const Json& field) {
  std::string time = field;
  std::tm parsed{};
  const char* end = strptime(time.c_str(), "%FT%TZ", &parsed);
  if (time.size() == 20 && end == time.c_str() + 20) return time;
  throw std::invalid_argument(quote(time) + " is no time such as 2030-01-31T12:00:00Z");
}

Part decode_part(const Json& part) {
  return {part.at("file"),           part.at("sha256"),
          part.at("schema_version"), decode_time(part.at("started")),
          part.at("stopped_early"),  decode_resumes(part.at("resumes"))};
}

Json encode_hosts(const Run& run) {
  Json lost = Json::array();
  for (const auto& [rank, reason] : run.lost) lost.push_back({{"rank", rank}, {"reason", reason}});
  Json fields{{"hosts", run.hosts}, {"lost_ranks", lost}};
  if (!run.parts.empty()) fields["part_of_rank"] = run.part_of;
  return fields;
}

void read_hosts(const Json& fields, std::vector<Case> cases, Run& run) {
  auto hosts = fields.at("hosts").get<Names>();
  if (hosts.empty() || hosts.size() * cases.size() > most_records) {
    throw std::invalid_argument(fmt::format("{} ranks and {} cases are outside the limit of 1 to {} records",
                                            hosts.size(), cases.size(), most_records));
  }
  run.shape(std::move(cases), std::move(hosts));
  for (const Json& lost : fields.at("lost_ranks")) {
    if (lost.at("rank").get<size_t>() >= run.ranks())
      throw std::invalid_argument("a lost rank is not one of the run's");
    run.lost[lost["rank"]] = lost.at("reason");
  }
  if (run.parts.empty()) return;
  run.part_of = fields.at("part_of_rank").get<std::vector<size_t>>();
  if (run.part_of.size() != run.ranks() ||
      *std::max_element(run.part_of.begin(), run.part_of.end()) >= run.parts.size())
    throw std::invalid_argument("part_of_rank does not give each rank one of the parts");
}

Json encode_course(const Run& run) {
  Json fields{{"started", run.started},
              {"stopped_early", run.stopped},
              {"duration", run.duration},
              {"expected_hosts", run.expected_hosts},
              {"resumes", encode_resumes(run.resumes)}};
  fields.update(encode_hosts(run));
  for (const Part& part : run.parts) fields["parts"].push_back(encode_part(part));
  for (const auto& [host, before] : run.repaired)
    fields["repaired"].push_back({{"host", host}, {"before", before}});
  return fields;
}

void read_systems(const Json& list, Run& run) {
  if (list.size() != run.ranks()) throw std::invalid_argument("it does not have one system for each rank");
  for (size_t rank = 0; rank < run.ranks(); ++rank) run.systems[rank] = decode_system(list.at(rank));
}

struct DecodedCases {
  std::string text, sha256;
  std::vector<Case> cases;
};

/// The thousands of files of a job array all have the same cases, so the last are kept.
const DecodedCases& decoded_cases(const Json& entries, const Location& where) {
  static thread_local DecodedCases last;
  if (std::string text = dump(entries); text != last.text)
    last = {std::move(text), hash_of_cases(entries), decode_cases(entries, where)};
  return last;
}

}  // namespace

std::string hash_of(const std::vector<Case>& cases) { return hash_of_cases(encode_cases(cases)); }

void write_list(std::ostream& out, const char* key, size_t count,
                const std::function<std::string(size_t)>& item) {
  out << '"' << key << "\": [";
  const char* separator = "\n";
  make_in_parallel(count, 64, item, [&](const std::string& line) {
    if (!line.empty()) out << std::exchange(separator, ",\n") << line;
  });
  out << "\n]";
}

void write_head(std::ostream& out, const Run& run) {
  out << "\"system\": " << dump(encode(run.system()), 1) << ",\n\"run\": " << dump(encode_course(run))
      << ",\n\"deck\": " << dump(encode_deck(run)) << ",\n";
  if (run.ranks() > 1) {
    write_list(out, "systems", run.ranks(), [&](size_t rank) { return dump(encode(run.systems[rank])); });
    out << ",\n";
  }
  if (!run.earlier) return;
  Json earlier = encode_hosts(*run.earlier);
  for (const std::optional<System>& system : run.earlier->systems)
    earlier["systems"].push_back(encode(system));
  out << "\"earlier\": " << dump(earlier) << ",\n";
}

std::string read_head(const Json& head, const Location& where, Run& run, Run& earlier) {
  run.deck = decode_deck(head.at("deck"));
  const Json& facts = head.at("run");
  run.started = decode_time(facts.at("started"));
  run.stopped = facts.at("stopped_early");
  run.duration = facts.at("duration");
  run.expected_hosts = facts.at("expected_hosts").get<Names>();
  run.resumes = decode_resumes(facts.at("resumes"));
  for (const Json& part : field_at(facts, "/parts")) run.parts.push_back(decode_part(part));
  for (const Json& repair : field_at(facts, "/repaired"))
    run.repaired[repair.at("host")] = decode_time(repair.at("before"));
  const DecodedCases& decoded = decoded_cases(head["deck"].at("cases"), where);
  read_hosts(facts, decoded.cases, run);
  read_systems(run.ranks() > 1 ? head.at("systems") : Json::array({head.at("system")}), run);
  if (head.contains("earlier")) {
    if (run.parts.empty()) throw std::invalid_argument("it has earlier attempts, but no parts");
    earlier.parts = run.parts;
    earlier.duration = run.duration;
    read_hosts(head["earlier"], decoded.cases, earlier);
    read_systems(head["earlier"].at("systems"), earlier);
  }
  return decoded.sha256;
}

}  // namespace minimove::driver
