// The result file. docs/result.schema.json describes it.
#pragma once

#include "driver/deck/deck.hpp"
#include "driver/model/run.hpp"
#include "driver/model/summary.hpp"

namespace minimove::driver {

inline constexpr int schema_version = 1;

/// With hashes of its cases and of every file that it reads.
DeckFacts describe_deck(const Deck& deck);

/// Writes one run again and again as it grows, and encodes each part of it only once.
class RunWriter {
 public:
  /// Call it when a record has been replaced.
  void forget(size_t index, size_t rank) { records_.erase({index, rank}); }

  /// Throws MachineError.
  void write(const std::string& path, const Run& run, const Summary& summary);

 private:
  std::string deck_;
  std::map<size_t, std::string> systems_;
  std::map<std::pair<size_t, size_t>, std::string> records_;
};

/// A run as a file states it.
struct RunFile {
  Location where;
  Run run;
  std::string cases_sha256;  ///< Of the cases that are really in the file.
  /// The file's own text, which an audit holds against what it derives: all but the records, and each record.
  std::string head;
  std::map<std::pair<size_t, size_t>, std::string> records;
};

/// Throws InputError.
RunFile read_run_file(const std::string& path, const Registry& registry);

}  // namespace minimove::driver
