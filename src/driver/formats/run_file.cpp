#include "driver/formats/run_file.hpp"

#include <filesystem>
#include <utility>

#include "driver/formats/cases.hpp"
#include "driver/formats/record.hpp"
#include "driver/formats/summary.hpp"
#include "driver/formats/system.hpp"
#include "driver/support/hash.hpp"
#include "driver/support/input_file.hpp"
#include "driver/support/output_file.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_file_bytes = size_t{2} << 30;
constexpr size_t most_records = 5'000'000;

std::vector<FileHash> hashed(const Names& paths) {
  std::vector<FileHash> files;
  for (const std::string& path : paths)
    files.push_back(
        {std::filesystem::path(path).filename(), is_pipe(path) ? "unavailable" : sha256_of_file(path)});
  return files;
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

/// Of the cases as JSON with sorted keys, no blanks, and whole numbers without a point. The first
/// release left out a max_spread of 5%, and its decks keep their hashes.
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
          deck.value("floored", false)};
}

Json encode_course(const Run& run) {
  Json lost = Json::array();
  for (const auto& [rank, reason] : run.lost) lost.push_back({{"rank", rank}, {"reason", reason}});
  Json resumes = Json::array();
  for (const Resume& resume : run.resumes)
    resumes.push_back({{"time", resume.time}, {"sha256", resume.sha256}, {"cases_kept", resume.cases_kept}});
  return {{"started", run.started}, {"stopped_early", run.stopped},         {"duration", run.duration},
          {"hosts", run.hosts},     {"expected_hosts", run.expected_hosts}, {"lost_ranks", lost},
          {"resumes", resumes}};
}

std::string indented(const Json& value) { return value.dump(1, ' ', false, Json::error_handler_t::replace); }

/// All between the summary and the first record.
std::string head_text(const Run& run) {
  std::string text =
      fmt::format("\"system\": {},\n\"run\": {},\n\"deck\": {},\n", indented(encode(run.system())),
                  dump(encode_course(run)), dump(encode_deck(run)));
  if (run.ranks() > 1) {
    for (size_t rank = 0; rank < run.ranks(); ++rank)
      text.append(rank == 0 ? "\"systems\": [\n" : ",\n").append(dump(encode(run.systems[rank])));
    text += "\n],\n";
  }
  return text += "\"results\": [";
}

std::string opening_text() { return fmt::format("{{\n\"schema_version\": {},\n", schema_version); }

void require_known_version(const Json& head, const Location& where) {
  if (!head.is_object() || !head.contains("schema_version"))
    throw InputError(where, "not a miniMove result file: it has no schema_version");
  if (head["schema_version"] != 1 && head["schema_version"] != schema_version) {
    throw InputError(where, fmt::format("its schema_version is {}, and this release reads up to {}",
                                        quote(dump(head["schema_version"])), schema_version));
  }
}

void read_head(const Json& head, const Location& where, const Registry& registry, Run& run) {
  run.version = head.at("schema_version");
  run.deck = decode_deck(head.at("deck"));
  const Json& facts = head.at("run");
  std::vector<Case> cases = decode_cases(head["deck"].at("cases"), where, registry);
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
  for (const Json& resume : run.version > 1 ? facts.at("resumes") : Json::array())
    run.resumes.push_back({resume.at("time"), resume.at("sha256"), resume.at("cases_kept")});
  for (const Json& lost : facts.at("lost_ranks")) {
    if (lost.at("rank").get<size_t>() >= run.ranks())
      throw std::invalid_argument("a lost rank is not one of the run's");
    run.lost[lost["rank"]] = lost.at("reason");
  }
  for (size_t rank = 0; rank < run.ranks(); ++rank)
    run.systems[rank] = decode_system(run.ranks() > 1 ? head.at("systems").at(rank) : head.at("system"));
}

}  // namespace

DeckFacts describe_deck(const Deck& deck) {
  return {deck.name,          hash_of_cases(encode_cases(deck.cases)),
          deck.scored,        deck.changes,
          hashed(deck.files), hashed(input_files(deck)),
          deck.floored};
}

void RunWriter::touch(size_t index) {
  first_touched_ = std::min(first_touched_, index);
  end_touched_ = std::max(end_touched_, index + 1);
}

size_t RunWriter::catch_up(const Run& run) {
  if (first_touched_ < starts_.size()) {
    records_.resize(starts_[first_touched_]);
    starts_.resize(first_touched_);
  }
  const size_t unchanged = head_.empty() ? 0 : head_.size() + records_.size();
  if (head_.empty()) head_ = head_text(run);
  for (size_t index = starts_.size(); index < end_touched_; ++index) {
    starts_.push_back(records_.size());
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.present)
        records_.append(records_.empty() ? "\n" : ",\n").append(dump(encode(run, record)));
    }
  }
  first_touched_ = end_touched_;
  return unchanged;
}

GrowingFile& RunWriter::file() {
  if (!file_) file_ = std::make_unique<GrowingFile>(path_);
  return *file_;
}

void RunWriter::update(const Run& run, const Summary& summary) {
  const size_t unchanged = catch_up(run);
  const std::string opening = opening_text();
  file().update({opening, head_, records_, "\n],\n\"summary\": " + dump(encode(run, summary)) + "\n}\n"},
                opening.size() + unchanged);
}

void RunWriter::finish(const Run& run, const Summary& summary) {
  touch_head();
  catch_up(run);
  const std::string opening = opening_text() + "\"summary\": " + indented(encode(run, summary)) + ",\n";
  const char* closing = "\n]\n}\n";
  if (!is_stream(path_)) return file().finish({opening, head_, records_, closing});
  write_file(path_, [&](std::ostream& out) { out << opening << head_ << records_ << closing; });
}

RunFile read_run_file(const std::string& path, const Registry& registry) {
  RunFile file{Location(path)};
  const std::string text = read_file(path, most_file_bytes);
  reading_fields(file.where, [&] {
    // Each record is decoded as soon as it is parsed, so a run of many ranks is never held as a tree.
    std::vector<std::pair<Record, std::string>> records;
    bool in_results = false;
    const Json head = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& value) {
      if (depth > 32) throw std::invalid_argument("its values are nested past the limit of 32");
      if (depth == 1 && event == Json::parse_event_t::key) in_results = value == "results";
      if (!in_results || depth != 2 || event != Json::parse_event_t::object_end) return true;
      records.emplace_back(decode_record(value), dump(value));
      return false;
    });
    require_known_version(head, file.where);
    Run& run = file.run;
    read_head(head, file.where, registry, run);
    file.cases_sha256 = hash_of_cases(head["deck"]["cases"]);
    file.head = dump(head);
    for (auto& [record, line] : records) {
      if (record.index >= run.cases.size() || record.rank >= run.ranks() || !run.systems[record.rank] ||
          run.record(record.index, record.rank).present) {
        throw std::invalid_argument(
            fmt::format("the result of case {} on rank {} is repeated, or is not of this run",
                        static_cast<int64_t>(record.index), static_cast<int64_t>(record.rank)));
      }
      file.records[{record.index, record.rank}] = std::move(line);
      run.put(std::move(record));
    }
  });
  return file;
}

}  // namespace minimove::driver
