#include "common/results/run_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/results/outline.hpp"
#include "common/results/record.hpp"
#include "common/results/run_head.hpp"
#include "common/support/each.hpp"
#include "common/support/hash.hpp"
#include "common/support/input_file.hpp"
#include "common/support/output_file.hpp"
#include "common/support/output_guard.hpp"
#include "judge/output/summary.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_file_bytes = size_t{8} << 30;

std::vector<FileHash> hashed(const Names& paths) {
  std::vector<FileHash> files;
  for (const std::string& path : paths)
    files.push_back(
        {std::filesystem::path(path).filename(), is_pipe(path) ? "unavailable" : sha256_of_file(path)});
  return files;
}

std::string opening_text() { return fmt::format("{{\n\"schema_version\": {},\n", schema_version); }

void require_known_version(const Json& head, const Location& where) {
  if (!head.is_object() || !head.contains("schema_version"))
    throw InputError(where, "not a miniMove result file: it has no schema_version");
  const Json& version = head["schema_version"];
  const Json known{1, schema_version};
  if (std::find(known.begin(), known.end(), version) == known.end()) {
    throw InputError(where, fmt::format("its schema_version is {}, and this release reads up to {}",
                                        quote(dump(version)), schema_version));
  }
}

std::string opening_text(const Run& run, const Summary& summary) {
  return opening_text() + "\"summary\": " + indented(encode(run, summary)) + ",\n";
}

void write_records(std::ostream& out, const char* key, const Run& run) {
  const auto line_at = [&](size_t place) {
    const Record& record = run.record(place / run.ranks(), place % run.ranks());
    return record.present ? line_of(run, record) : "";
  };
  out << '"' << key << "\": [";
  const char* separator = "\n";
  make_in_parallel(run.cases.size() * run.ranks(), records_at_a_time, line_at, [&](const std::string& line) {
    if (!line.empty()) out << std::exchange(separator, ",\n") << line;
  });
  out << "\n]";
}

std::vector<RunFile::Line> read_records(const Json& head, const char* key, Outline& outline, Run& run) {
  if (head.at(key) != Json(std::vector<int>(outline.items[key].size())))
    throw std::invalid_argument(fmt::format("'{}' is not one list of records", key));
  const std::vector<std::string_view>& texts = outline.items[key];
  std::vector<RunFile::Line> lines;
  const auto decode = [&](size_t i) { return decode_record(Json::parse(texts[i])); };
  make_in_parallel(texts.size(), records_at_a_time, decode, [&](Record record) {
    if (record.index >= run.cases.size() || record.rank >= run.ranks() || !run.systems[record.rank] ||
        run.record(record.index, record.rank).present) {
      throw std::invalid_argument(
          fmt::format("the result of case {} on rank {} is repeated, or is not of this run",
                      static_cast<int64_t>(record.index), static_cast<int64_t>(record.rank)));
    }
    lines.push_back({record.index, record.rank, texts[lines.size()]});
    run.put(std::move(record));
  });
  return lines;
}

/// Each record is parsed by itself, so a run of many ranks is never held as a tree.
void read_text(RunFile& file) {
  Outline outline = outline_of(*file.text, {"results", "earlier_results"});
  file.head = std::make_shared<Json>(Json::parse(outline.rest));
  const Json& head = *file.head;
  require_known_version(head, file.where);
  Run earlier;
  file.cases_sha256 = read_head(head, file.where, file.run, earlier);
  file.records = read_records(head, "results", outline, file.run);
  if (earlier.ranks() == 0) return;
  file.earlier_records = read_records(head, "earlier_results", outline, earlier);
  file.run.earlier = std::make_shared<Run>(std::move(earlier));
}

}  // namespace

DeckFacts describe_deck(const Deck& deck) {
  return {deck.name,          hash_of(deck.cases),       deck.scored, deck.changes,
          hashed(deck.files), hashed(input_files(deck)), deck.floored};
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
  if (head_.empty()) head_ = head_text(run) + "\"results\": [";
  for (size_t index = starts_.size(); index < end_touched_; ++index) {
    starts_.push_back(records_.size());
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      if (const Record& record = run.record(index, rank); record.present)
        records_.append(records_.empty() ? "\n" : ",\n").append(line_of(run, record));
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
  const std::string opening = opening_text(run, summary);
  const char* closing = "\n]\n}\n";
  if (!is_stream(path_)) return file().finish({opening, head_, records_, closing});
  write_file(path_, [&](std::ostream& out) { out << opening << head_ << records_ << closing; });
}

bool is_result_file(std::string_view start) { return start.find("\"schema_version\"") != std::string::npos; }

void write_run_file(const std::string& path, const Run& run, const Summary& summary) {
  if (run.cases.size() * std::max(run.ranks(), run.earlier ? run.earlier->ranks() : 0) > most_records)
    throw InputError(Location(path), fmt::format("would be past the limit of {} records", most_records));
  write_file_keeping_other(path, [&](std::ostream& out) {
    out << opening_text(run, summary) << head_text(run);
    write_records(out, "results", run);
    if (run.earlier) write_records(out << ",\n", "earlier_results", *run.earlier);
    out << "\n}\n";
  });
}

RunFile read_run_file(const std::string& path) {
  RunFile file{Location(path)};
  file.text = std::make_shared<std::string>(read_file(path, most_file_bytes));
  reading_fields(file.where, [&] {
    try {
      read_text(file);
    } catch (const Json::parse_error&) {
      // Only the whole text gives the fault its line.
      const Json nothing = Json::parse(*file.text, [](int, Json::parse_event_t, Json&) { return false; });
      throw;
    }
  });
  return file;
}

}  // namespace minimove::driver
