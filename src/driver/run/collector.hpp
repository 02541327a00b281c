// Gathers the records of all ranks, keeps the result file current, and ends the run with its reports.
#pragma once

#include "driver/formats/table.hpp"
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

  /// Takes a rank's `system`. Answers with {"system": the one to use, "done": the cases to leave out},
  /// or with {"error": why this rank cannot go on with the run that is resumed}.
  Json welcome(int rank, const Json& system);

  /// A later record of a case replaces an earlier one.
  void add(Record record);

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
  RunFile run_;
  Table table_;
  std::vector<size_t> done_;
  size_t printed_ = 0, next_ = 0, added_ = 0;
  long passes_ = 0;
  bool behind_ = false, introduced_ = false, progress_showing_ = false;
  double write_seconds_ = 0;
  Stopwatch since_start_, since_write_, since_progress_;
};

}  // namespace minimove::driver
