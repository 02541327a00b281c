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
#include "common/support/hash.hpp"
#include "common/support/output_file.hpp"
#include "judge/output/exports.hpp"
#include "judge/output/mismatches.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  char text[32];
  std::strftime(text, sizeof text, "%FT%TZ", std::gmtime(&now));
  return text;
}

/// A whole summary grows with the deck, so only a short deck can afford one after every case.
constexpr size_t most_cases_summarised = 32;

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
      writer_(options_.json),
      progress_(run_),
      last_finished_(hosts.size()),
      checkpoints_(!options_.json.empty() && !is_stream(options_.json)),
      owns_file_(options_.resume) {
  std::error_code ignored;
  if (options_.resume && std::filesystem::exists(options_.json, ignored)) resume();
  if (!deck.left_out.empty()) std::cout << deck.left_out << '\n';
}

void Collector::resume() {
  const Run earlier = read_audited(options_.json).run;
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
  if (run_.expected_hosts.empty()) run_.expected_hosts = earlier.expected_hosts;
  run_.started = earlier.started;
  run_.systems = earlier.systems;
  // All ranks time a case at once, so one that some did not finish is run again by all. So are the variants
  // that are interleaved with it.
  const auto finished = [&](size_t first, size_t end) {
    for (size_t place = first * run_.ranks(); place < end * run_.ranks(); ++place) {
      if (!earlier.record(place / run_.ranks(), place % run_.ranks()).present) return false;
    }
    return true;
  };
  for (const VariantGroup& group : variant_groups(run_.cases)) {
    for (size_t index = group.first; index < group.end; ++index) {
      if (!(group.interleaved ? finished(group.first, group.end) : finished(index, index + 1))) continue;
      done_.push_back(index);
      for (size_t rank = 0; rank < run_.ranks(); ++rank) {
        // A file of version 1 may have held its rates against the hardware by another rule.
        put(record_of(earlier.record(index, rank), earlier.resolved_case(index, rank), index, rank,
                      earlier.systems[rank].value()));
      }
    }
  }
  run_.resumes = earlier.resumes;
  run_.resumes.push_back({time_now(), sha256_of_file(options_.json), done_.size()});
  std::cout << "Resuming: " << done_.size() << " of " << run_.cases.size() << " cases are done.\n";
}

Welcome Collector::welcome(int rank, const System& system) {
  std::optional<System>& held = run_.systems[rank];
  if (!held) writer_.touch_head();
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
  progress_.replace(run_.record(record.index, record.rank), record);
  last_finished_[record.rank] = record.index;
  writer_.touch(record.index);
  run_.put(std::move(record));
}

Observed Collector::judged_by_ecc(int rank, const Report& report) {
  Observed observed = report.observed;
  std::optional<EccLog>& log = run_.systems[rank].value().device.ecc_log;
  if (!log) return observed;
  if (report.ecc_counts && log->follow(*report.ecc_counts)) {
    writer_.touch_head();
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
  put(record_of(judged_by_ecc(rank, report), run_.resolved_case(report.index, rank), report.index, rank,
                run_.systems[rank].value()));
  // What a plan pays against may have changed.
  if (const Case& c = run_.cases[report.index]; c.timing && is_peer(c.variant))
    writer_.touch(variants_around(run_.cases, report.index).first);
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
  writer_.touch_head();
  behind_ = true;
  std::cerr << "minimove: " << run_.rank_text(rank) << " was lost: " << one_line(entry->second) << '\n';
}

void Collector::print_rows(bool all) {
  while (run_.ranks() == 1 && printed_ < run_.cases.size()) {
    const size_t end = end_of_variants(run_.cases, printed_);
    if (!all && !run_.record(end - 1, 0).present) break;
    if (std::exchange(progress_showing_, false)) std::cerr << "\r\033[K" << std::flush;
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

void Collector::keep_earlier_file() {
  if (owns_file_) return;
  if (const auto kept = set_aside(options_.json)) {
    std::cerr << (std::exchange(progress_showing_, false) ? "\r\033[K" : "")
              << one_line(fmt::format("minimove: the earlier {} is kept as {}", options_.json, *kept))
              << '\n';
  }
  owns_file_ = true;
}

void Collector::checkpoint() {
  if (!behind_ || !checkpoints_) return;
  keep_earlier_file();
  writer_.update(run_, run_.cases.size() <= most_cases_summarised ? summarise(run_) : progress_.summary());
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
  if (progress_showing_) std::cerr << "\r\033[K" << std::flush;
  const Summary summary = summarise(run_);
  print_summary(std::cout, run_, summary);
  std::cout.flush();
  int status = summary.exit_status;
  // A run that has nothing to show leaves an earlier file as it is.
  if (!reached_the_end && summary.missing == summary.total && run_.lost.empty()) return status;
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
    writer_.finish(run_, summary);
  });
  write(options_.csv, [&] { write_csv(options_.csv, run_); });
  write(options_.junit, [&] { write_junit(options_.junit, run_, summary); });
  return status;
}

}  // namespace minimove::driver
