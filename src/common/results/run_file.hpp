// The result file. docs/result.schema.json describes it.
#pragma once

#include "common/deck/deck.hpp"
#include "common/model/run.hpp"
#include "common/results/json_fwd.hpp"
#include "common/support/growing_file.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

/// With hashes of its cases and of every file that it reads.
DeckFacts describe_deck(const Deck& deck);

/// Keeps the file of a growing run current, and encodes and writes only what has changed. Until the run is
/// finished its summary stands last, so that new records displace nothing else.
class RunWriter {
 public:
  explicit RunWriter(std::string path) : path_(std::move(path)) {}

  /// Call it when a record of the case has been added or replaced.
  void touch(size_t index);

  /// Call it when anything else of the run has changed.
  void touch_head() { head_.clear(); }

  /// Not for a stream. Throws MachineError.
  void update(const Run& run, const Summary& summary);

  /// Throws MachineError.
  void finish(const Run& run, const Summary& summary);

 private:
  /// Returns how many bytes of the head and the records are as they were.
  size_t catch_up(const Run& run);
  GrowingFile& file();

  std::string path_, head_, records_;
  std::vector<size_t> starts_;  ///< Where in records_ each case that it holds begins.
  size_t first_touched_ = 0, end_touched_ = 0;
  std::unique_ptr<GrowingFile> file_;
};

/// Whether a file that begins so is one.
bool is_result_file(std::string_view start);

/// Writes a whole run at once, and keeps any other that was there. Throws InputError and MachineError.
void write_run_file(const std::string& path, const Run& run, const Summary& summary);

/// A run as a file states it.
struct RunFile {
  Location where;
  Run run;
  std::string cases_sha256;  ///< Of the cases that are really in the file.

  /// What an audit holds against what it derives: the file's own text, all in it but the records, and each
  /// record.
  struct Line {
    size_t index, rank;
    std::string_view text;
  };
  std::shared_ptr<const std::string> text;
  std::shared_ptr<const Json> head;
  std::vector<Line> records, earlier_records;
};

/// Throws InputError.
RunFile read_run_file(const std::string& path);

}  // namespace minimove::driver
