// Gathers the records of all ranks, keeps the result file current, and ends the run with its reports.
#pragma once

#include "driver/formats/run_file.hpp"
#include "driver/formats/table.hpp"
#include "driver/run/wire.hpp"
#include "driver/support/clock.hpp"

namespace minimove::driver {

struct RunOptions {
  std::string json, csv, junit, hosts_file;
  bool resume = false;
  double duration = 0;   ///< Seconds to soak for.
  double timeout = 600;  ///< Seconds that a rank may be silent.
};

class Collector {
 public:
  /// Checks the output paths, and reads the host list and any run to resume. Throws InputError.
  Collector(const Deck& deck, RunOptions options, const Names& hosts);

  /// Throws InputError if this rank cannot go on with the run that is resumed.
  Welcome welcome(int rank, const System& system);

  /// Derives the record. A later one of a case replaces an earlier one.
  void add(int rank, const Report& report);

  void lose(int rank, const std::string& reason);

  /// Writes the result file, marked incomplete, if it is behind. Throws MachineError.
  void checkpoint();

  bool wants_another_pass();

  /// Prints the summary, writes every file, and returns the exit status.
  int finish(bool reached_the_end);

 private:
  void resume();
  void print_rows(bool all);
  void show_progress();

  RunOptions options_;
  Run run_;
  Table table_;
  RunWriter writer_;
  std::vector<size_t> done_;
  size_t printed_ = 0, next_ = 0, added_ = 0;
  long passes_ = 0;
  bool behind_ = false, introduced_ = false, progress_showing_ = false;
  double write_seconds_ = 0;
  Stopwatch since_start_, since_write_, since_progress_;
};

}  // namespace minimove::driver
