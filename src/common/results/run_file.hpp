// The result file. docs/result.schema.json describes it.
#pragma once

#include <ostream>

#include "common/deck/deck.hpp"
#include "common/results/record.hpp"

namespace minimove::driver {

/// With hashes of its cases and of every file that it reads.
DeckFacts describe_deck(const Deck& deck);

/// The text of a whole result file.
void write_run(std::ostream& out, const Run& run, const Json& summary);

/// A run's facts as a file has them, and all else that it states. Its records have no figures yet.
struct RunFile {
  Location where;
  std::string sha256;        ///< Of its text, if that was asked for.
  Run run, earlier;          ///< The second has no rank unless a merge has replaced attempts.
  std::string cases_sha256;  ///< Of the cases that are really in the file.
  Json head;                 ///< All but the records.
  std::vector<StatedRecord> records, earlier_records;
};

/// Of any version. Throws InputError.
RunFile read_run_file(const std::string& path, bool hash = false);

}  // namespace minimove::driver
