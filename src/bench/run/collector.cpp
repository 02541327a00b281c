#include "bench/run/collector.hpp"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <iostream>
#include <utility>

#include "bench/kernels/problems.hpp"
#include "common/deck/host_list.hpp"
#include "common/model/sampling.hpp"
#include "common/model/settings.hpp"
#include "common/results/run_file.hpp"
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "judge/output/causes.hpp"
#include "judge/output/closing.hpp"
#include "judge/output/explanation.hpp"
#include "judge/output/exports.hpp"
#include "judge/output/summary.hpp"
#include "judge/rules/audit.hpp"

namespace minimove::driver {
namespace {

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  char text[32];
  std::strftime(text, sizeof text, "%FT%TZ", std::gmtime(&now));
  return text;
}

Run new_run(const Deck& deck, DeckFacts facts, const RunOptions& options, const Names& hosts) {
  Run run;
  run.deck = std::move(facts);
  run.shape(deck.cases, hosts);
  run.started = time_now();
  run.duration = options.duration;
  if (!options.hosts_file.empty()) run.expected_hosts = read_host_list(options.hosts_file);
  return run;
}

}  // namespace

Collector::Collector(const Deck& deck, DeckFacts facts, RunOptions options, const Names& hosts,
                     std::unique_ptr<OutputLock> lock)
    : lock_(std::move(lock)),
      options_(std::move(options)),
      run_(new_run(deck, std::move(facts), options_, hosts)),
      table_(run_),
      counts_(counts_of(run_)),
      last_finished_(hosts.size()) {
  if (!options_.json.empty() && !is_stream(options_.json)) checkpoints_.emplace(options_.json);
  if (std::error_code ignored; options_.resume && std::filesystem::exists(options_.json, ignored)) {
    const Run earlier = read_audited(options_.json);
    // A finished run is no part of this one. It goes at once, so that it cannot pass for this one's result.
    if (!earlier.complete() || !earlier.parts.empty()) {
      resume(earlier);
    } else if (counts_of(earlier).failed > 0) {
      throw InputError(Location(options_.json),
                       "it holds a wrong result, which a merge must see; give this run another result file");
    } else if (lock_) {
      keep_earlier_file();
      std::filesystem::remove(canonical_path(options_.json), ignored);
    }
  }
  if (!deck.left_out.empty()) std::cout << deck.left_out << '\n';
}

void Collector::resume(const Run& earlier) {
  owns_file_ = true;
  const auto require_same = [&](const char* what, bool same) {
    if (!same)
      throw InputError(Location(options_.json), fmt::format("cannot be resumed: it is a run with {}", what));
  };
  require_same("merged parts; run the hosts again into another file, and merge that", earlier.parts.empty());
  require_same("another deck",
               earlier.deck.sha256 == run_.deck.sha256 && earlier.cases.size() == run_.cases.size());
  require_same("other input files", earlier.deck.inputs == run_.deck.inputs);
  require_same("other ranks or hosts", earlier.hosts == run_.hosts);
  require_same("--duration; a soak has to be started again", earlier.duration == 0);
  require_same("other flags for its deck", earlier.deck.changes == run_.deck.changes);
  if (run_.expected_hosts.empty()) run_.expected_hosts = earlier.expected_hosts;
  run_.started = earlier.started;
  run_.systems = earlier.systems;
  // All ranks time a case at once, so one that some did not finish is run again by all. So are the variants
  // that are interleaved with it. The records that there are stay, but of a joint case only those that
  // failed.
  const auto finished = [&](size_t first, size_t end) {
    for (size_t place = first * run_.ranks(); place < end * run_.ranks(); ++place) {
      if (!earlier.record(place / run_.ranks(), place % run_.ranks()).present) return false;
    }
    return true;
  };
  for (const VariantGroup& group : variant_groups(run_.cases)) {
    for (size_t index = group.first; index < group.end; ++index) {
      const bool done = group.interleaved ? finished(group.first, group.end) : finished(index, index + 1);
      if (done) done_.push_back(index);
      for (size_t rank = 0; rank < run_.ranks(); ++rank) {
        const Record& record = earlier.record(index, rank);
        if (record.is(State::failed) || (record.present && (done || !run_.cases[index].is_joint())))
          put(record);
      }
    }
  }
  run_.resumes = earlier.resumes;
  run_.resumes.push_back({time_now(), sha256_of_file(options_.json), done_.size()});
  std::cout << "Resuming: " << done_.size() << " of " << run_.cases.size() << " cases are done.\n";
}

Welcome Collector::welcome(int rank, const System& system) {
  std::optional<System>& held = run_.systems[rank];
  if (!held && checkpoints_) checkpoints_->touch_head();
  const System& known = held ? *held : held.emplace(system);
  const auto refuse = [&](const std::string& cause) {
    throw InputError(Location(options_.json), "cannot be resumed: " + cause);
  };
  const auto require_same = [&](const char* field, const std::string& was, const std::string& is) {
    if (was != is) refuse(one_line(fmt::format("system/{} was \"{}\", and is now \"{}\"", field, was, is)));
  };
  require_same("commit", known.build.commit, system.build.commit);
  require_same("flags", known.build.flags, system.build.flags);
  require_same("backend", known.build.backend, system.build.backend);
  require_same("device/id", known.device.id, system.device.id);
  require_same("tuning_sha256", known.launch.tuning_sha256, system.launch.tuning_sha256);
  require_same("cpu/threads", std::to_string(known.cpu.threads), std::to_string(system.cpu.threads));
  if (known.ceilings.copy == 0 && system.ceilings.copy != 0) refuse("it is a run with --no-ceiling");
  if (!std::exchange(introduced_, true)) {
    print_system(std::cout, known);
    if (run_.ranks() == 1) table_.print_header(std::cout);
    show_progress();
  }
  return {known, done_};
}

void Collector::put(Record record) {
  --counts_.of(run_.record(record.index, record.rank));
  ++counts_.of(record);
  last_finished_[record.rank] = record.index;
  if (checkpoints_) checkpoints_->touch(record.index);
  run_.put(std::move(record));
}

Observed Collector::judged_by_ecc(int rank, const Report& report) {
  Observed observed = report.observed;
  std::optional<EccLog>& log = run_.systems[rank].value().device.ecc_log;
  if (!log) return observed;
  if (report.ecc_counts && log->follow(*report.ecc_counts)) {
    if (checkpoints_) checkpoints_->touch_head();
    behind_ = true;
  }
  if (log->errors.uncorrected == 0) return observed;
  observed.reason =
      fmt::format("the device's count of uncorrected ECC errors has risen by {} during the run{}",
                  log->errors.uncorrected, observed.state == State::failed ? "; " + observed.reason : "");
  observed.state = State::failed;
  return observed;
}

void Collector::add(int rank, const Report& report) {
  next_ = report.index + 1;
  const Observed observed = judged_by_ecc(rank, report);
  Record record = record_of(observed, run_.resolved_case(report.index, rank), report.index, rank,
                            run_.systems[rank].value());
  // A failure stays. Else a soak's later pass counts, and after a resume the worse of the two.
  const Record& held = run_.record(report.index, rank);
  const bool worse = record.is(State::failed) || (held.ran() && record.sustained() <= held.sustained());
  if (!held.present || (!held.is(State::failed) && (passes_ > 0 || worse))) put(std::move(record));
  // What a plan pays against may have changed.
  if (const Case& c = run_.cases[report.index]; checkpoints_ && c.timing && is_peer(c.variant))
    checkpoints_->touch(variants_around(run_.cases, report.index).first);
  ++added_;
  // A soak's later passes replace records, which costs the whole file. Unless one fails they add only to a
  // trend.
  behind_ = behind_ || passes_ == 0 || !report.observed.ran() ||
            since_write_.seconds() > std::min(60.0, since_start_.seconds() / 2);
  print_rows(false);
  show_progress();
}

std::string Collector::progress_of(int rank) const {
  const std::optional<size_t>& last = last_finished_[rank];
  return last ? "the last case that it finished was " + run_.case_text(*last) : "it had finished no case";
}

void Collector::lose(int rank, const std::string& reason) {
  const auto [entry, first] = run_.lost.emplace(rank, reason + "; " + progress_of(rank));
  if (!first) return;
  if (checkpoints_) checkpoints_->touch_head();
  behind_ = true;
  std::cerr << "minimove: " << run_.rank_text(rank) << " was lost: " << one_line(entry->second) << '\n';
}

void Collector::print_rows(bool all) {
  while (run_.ranks() == 1 && printed_ < run_.cases.size()) {
    const size_t end = end_of_variants(run_.cases, printed_);
    if (!all && !run_.record(end - 1, 0).present) break;
    clear_progress();
    table_.print_rows(std::cout, std::exchange(printed_, end), end);
  }
  std::cout.flush();
}

/// On a terminal, one line that is written over; in a log, a line now and then.
void Collector::show_progress() {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (next_ >= run_.cases.size() || (!terminal && since_progress_.seconds() < 15)) return;
  since_progress_ = Stopwatch();
  const std::string line = fmt::format(
      "[{}{}/{}, {:.0f} s] {}", passes_ > 0 ? fmt::format("pass {}, ", passes_ + 1) : "", next_ + 1,
      run_.cases.size(), since_start_.seconds(), one_line(run_.cases[next_].name).substr(0, 40));
  std::cerr << (terminal ? "\r\033[K" + line : line + "\n") << std::flush;
  progress_showing_ = terminal;
}

void Collector::clear_progress() {
  if (std::exchange(progress_showing_, false)) std::cerr << "\r\033[K" << std::flush;
}

void Collector::keep_earlier_file() {
  if (owns_file_) return;
  clear_progress();
  set_aside(options_.json);
  owns_file_ = true;
}

void Collector::checkpoint() {
  if (!behind_ || !checkpoints_) return;
  keep_earlier_file();
  checkpoints_->write(run_, brief_summary_of(run_, counts_));
  since_write_ = Stopwatch();
  behind_ = false;
}

bool Collector::wants_another_pass() {
  ++passes_;
  next_ = 0;
  // One pass shows no drift, however long the machine took to start.
  const bool owed = options_.duration > 0 && passes_ < 2;
  return std::exchange(added_, 0) > 0 && (owed || since_start_.seconds() < options_.duration);
}

int Collector::finish(bool reached_the_end) {
  const auto held_until_return = std::move(lock_);
  run_.stopped = !reached_the_end;
  print_rows(true);
  clear_progress();
  if (options_.explain) print_explanations(std::cout, run_);
  const Judgement judgement = judge(run_);
  print_causes(std::cout, run_, judgement);
  print_closing(std::cout, run_, judgement);
  std::cout.flush();
  int status = exit_status_of(judgement.verdict);
  // A run that has nothing to show leaves an earlier file as it is.
  if (!reached_the_end && counts_.missing == counts_.total() && run_.lost.empty()) return status;
  const auto write = [&](const std::string& path, const auto& writer) {
    try {
      if (!path.empty()) writer();
    } catch (const MachineError& error) {
      std::cerr << "minimove: " << one_line(error.what()) << '\n';
      if (status == exit_ok) status = exit_cannot_run;
    }
  };
  write(options_.json, [&] {
    keep_earlier_file();
    write_file(options_.json, [&](std::ostream& out) { write_run(out, run_, summary_of(run_, judgement)); });
  });
  checkpoints_.reset();
  write(options_.csv, [&] { write_output(options_.csv, [&](std::ostream& out) { write_csv(out, run_); }); });
  write(options_.junit, [&] {
    write_output(options_.junit, [&](std::ostream& out) { write_junit(out, run_, judgement.verdict); });
  });
  return status;
}

}  // namespace minimove::driver
