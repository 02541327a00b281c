// Gathers the records of all ranks, keeps the result file current, and ends the run with its reports.
#pragma once
#include "bench/ranks/coordinator.hpp"
#include "common/deck/deck.hpp"
#include "common/results/checkpoints.hpp"
#include "common/results/tuning_file.hpp"
#include "common/support/output_file.hpp"
#include "judge/output/table.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {

struct RunOptions {
  std::string json, csv, junit, hosts_file, tuning_file;
  std::optional<TuningFile> tuning;  ///< What that file holds, once it has been read.
  bool resume = false, explain = false;
  double duration = 0;   ///< Seconds to soak for.
  double timeout = 600;  ///< Seconds that a rank may be silent.
};

class Collector : public RunLog {
 public:
  /// Reads the host list and any run to resume. Holds `lock` until the files are written. Throws InputError.
  Collector(const Deck& deck, DeckFacts facts, RunOptions options, const Names& hosts,
            std::unique_ptr<OutputLock> lock = nullptr);

  Welcome welcome(int rank, const System& system) override;
  /// Derives the record, which fails once the device has had an uncorrected ECC error.
  void add(int rank, const Report& report) override;
  void lose(int rank, const std::string& reason) override;
  std::string progress_of(int rank) const override;
  void checkpoint() override;
  bool wants_another_pass() override;
  int finish(bool reached_the_end) override;

 private:
  void resume(const Run& earlier);
  void put(Record record);
  Observed judged_by_ecc(int rank, const Report& report);
  void keep_earlier_file();
  void clear_progress();
  void print_rows(bool all);
  void show_progress();

  std::unique_ptr<OutputLock> lock_;
  RunOptions options_;
  Run run_;
  Table table_;
  std::optional<Checkpoints> checkpoints_;  ///< If there is a result file that can be written more than once.
  Counts counts_;
  std::vector<std::optional<size_t>> last_finished_;  ///< By rank.
  std::vector<size_t> done_;
  size_t printed_ = 0, next_ = 0, added_ = 0;
  long passes_ = 0;
  bool behind_ = false, introduced_ = false, progress_showing_ = false;
  bool owns_file_ = false;  ///< Whether any file at that path is this run's.
  Stopwatch since_start_, since_write_, since_progress_;
};

}  // namespace minimove::driver
