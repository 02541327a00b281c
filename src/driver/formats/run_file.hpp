// A whole run, as its JSON file holds it. docs/result.schema.json describes the file.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "driver/deck/deck.hpp"
#include "driver/model/record.hpp"

namespace minimove::driver {

inline constexpr int schema_version = 1;

struct RunFile {
  Json deck;
  std::vector<Case> cases;
  std::string started;
  double duration = 0;  ///< The seconds of soaking that were asked for.
  bool stopped = true;  ///< Whether the run has yet to reach its end.
  Names hosts;          ///< One for each rank.
  Names expected_hosts;
  std::map<int, std::string> lost;  ///< The ranks that gave out, and how.
  std::vector<Json> systems;        ///< One for each rank; null for one that never got that far.
  std::vector<Record> records;      ///< By case, then by rank.

  /// Makes room for these cases on these ranks.
  void shape(std::vector<Case> all_cases, Names rank_hosts);

  size_t ranks() const { return hosts.size(); }
  Record& record(size_t index, size_t rank) { return records[index * ranks() + rank]; }
  const Record& record(size_t index, size_t rank) const { return records[index * ranks() + rank]; }

  /// That of the first rank that has one.
  const Json& system() const;

  /// "rank 3 on HOST (DEVICE)".
  std::string rank_text(size_t rank) const;

  /// "NAME (PRECISION, VARIANT, its parameters)".
  std::string case_text(size_t index) const;
};

/// The `deck` of a result file: the resolved cases, and hashes of them and of every file read.
Json describe_deck(const Deck& deck);

/// The SHA-256 of a deck's cases as JSON with sorted keys, no blanks, and whole numbers without a point.
std::string hash_of_cases(const Json& cases);

void write_run_file(const std::string& path, const RunFile& run, const Json& summary);

/// `head` gets all of the file but its results. Throws InputError.
RunFile read_run_file(const std::string& path, Json& head);
RunFile parse_run_file(const std::string& text, const Location& where, Json& head);

/// Runs `use`, and reports a missing or mistyped field as a fault of the file at `where`.
template <class Use>
auto reading_fields(const Location& where, const Use& use) {
  try {
    return use();
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw InputError(where, "not a sound result file: " + one_line(cause.substr(cause.find(']') + 2, 300)));
  } catch (const std::invalid_argument& error) {
    throw InputError(where, fmt::format("not a sound result file: {}", error.what()));
  }
}

}  // namespace minimove::driver
