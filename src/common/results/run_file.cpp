#include "common/results/run_file.hpp"

#include <deque>
#include <filesystem>
#include <future>

#include "common/results/migration.hpp"
#include "common/results/run_head.hpp"
#include "common/support/hash.hpp"
#include "common/support/input_file.hpp"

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

void write_records(std::ostream& out, const char* key, const Run& run) {
  write_list(out, key, run.cases.size() * run.ranks(), [&](size_t place) {
    const Record& record = run.record(place / run.ranks(), place % run.ranks());
    return record.present ? dump(encode(run, record, run.resolved_case(record.index, record.rank))) : "";
  });
}

/// The records of one list. They may come before the head, which says what cases and ranks there are.
struct RecordList {
  static constexpr size_t batch = 256;
  std::vector<Json> parsed, decoding;
  size_t count = 0;
  std::deque<Record> facts;
  std::vector<StatedRecord> stated;
  std::future<void> decoded;

  /// A batch is decoded on another thread while the next is parsed.
  void add(Json& fields) {
    if (!fields.is_object()) throw std::invalid_argument("its results are not a list of records");
    if (++count > most_records)
      throw std::invalid_argument(fmt::format("it is past the limit of {} records", most_records));
    // This frees an old record just as the parser needs memory for the next, which is much the quickest time.
    const size_t slot = (count - 1) % batch;
    parsed.resize(std::max(parsed.size(), slot + 1));
    parsed[slot] = std::move(fields);
    if (slot + 1 < batch) return;
    if (decoded.valid()) decoded.get();
    parsed.swap(decoding);
    decoded = std::async(std::launch::async, [this] { decode(decoding); });
  }

  void decode(std::vector<Json>& records) {
    for (Json& fields : records) {
      migrate_record(fields);
      facts.push_back({decode_facts(fields), true, fields.at("case"), fields.at("rank")});
      stated.push_back(decode_stated(fields, facts.back(), stated.empty() ? nullptr : &stated.back()));
    }
  }

  std::vector<StatedRecord> move_to(Run& run) {
    if (decoded.valid()) decoded.get();
    parsed.resize(count % batch);
    decode(parsed);
    for (; !facts.empty(); facts.pop_front()) {
      Record& record = facts.front();
      if (record.index >= run.cases.size() || record.rank >= run.ranks() || !run.systems[record.rank] ||
          run.record(record.index, record.rank).present) {
        throw std::invalid_argument(
            fmt::format("the result of case {} on rank {} is repeated, or is not of this run",
                        static_cast<int64_t>(record.index), static_cast<int64_t>(record.rank)));
      }
      run.put(std::move(record));
    }
    return std::move(stated);
  }
};

}  // namespace

DeckFacts describe_deck(const Deck& deck) {
  return {deck.name,          hash_of(deck.cases),       deck.scored, deck.changes,
          hashed(deck.files), hashed(input_files(deck)), deck.floored};
}

void write_run(std::ostream& out, const Run& run, const Json& summary) {
  out << "{\n\"schema_version\": " << schema_version << ",\n\"summary\": " << dump(summary, 1) << ",\n";
  write_head(out, run);
  write_records(out, "results", run);
  if (run.earlier) write_records(out << ",\n", "earlier_results", *run.earlier);
  out << "\n}\n";
}

RunFile read_run_file(const std::string& path, bool hash) try {
  RunFile file{Location(path)};
  reading_fields(file.where, [&] {
    RecordList records, earlier;
    {
      const std::string text = read_file(path, most_file_bytes);
      if (hash) file.sha256 = sha256(text);
      file.head = parse_handing_over(
          text, {"results", "earlier_results"},
          [&](const std::string& key, Json& fields) { (key == "results" ? records : earlier).add(fields); });
    }
    migrate_head(file.head, file.where);
    if (!file.head.at("results").is_array())
      throw std::invalid_argument("'results' is not a list of records");
    file.run.version = file.head["schema_version"];
    file.cases_sha256 = read_head(file.head, file.where, file.run, file.earlier);
    file.records = records.move_to(file.run);
    file.earlier_records = earlier.move_to(file.earlier);
  });
  return file;
} catch (const std::bad_alloc&) {
  throw MachineError(one_line(path) +
                     ": does not fit in memory; reading a result file takes about 2.5 times its size");
}

}  // namespace minimove::driver
