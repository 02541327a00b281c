#include "judge/output/closing.hpp"

#include <algorithm>
#include <cmath>

#include "common/model/settings.hpp"
#include "judge/output/causes.hpp"
#include "judge/output/host_ranges.hpp"
#include "judge/output/summary.hpp"
#include "judge/output/table.hpp"

namespace minimove::driver {
namespace {

void print_standards(std::ostream& out, const Spread& spread, bool with_kinds) {
  for (const Standard& s : spread.standards) {
    out << fmt::format("{:46}median {}, allowance {:g}%{}\n", "", rate_text(s.median), 100 * s.allowance,
                       with_kinds ? fmt::format(", for {} {}", s.members, one_line(s.kind)) : "");
  }
}

void print_spreads(std::ostream& out, const Run& run, const Judgement& judgement) {
  const char* heading = " min GB/s      mean       max  spread  ranks  case\n";
  for (const Spread& row : judgement.cases) {
    // The ranks of a distributed product share its time, and it has a table of its own.
    if (run.cases[row.index].distributed && row.range() == 0) continue;
    out << std::exchange(heading, "")
        << fmt::format("{:>9} {:>9} {:>9} {:6.1f}% {:6}  {}\n", rate_text(row.rates.min),
                       rate_text(row.rates.mean), rate_text(row.rates.max), 100 * row.range(), row.members,
                       run.case_text(row.index));
    print_standards(out, row, row.standards.size() > 1);
  }
  heading = " min GB/s    median       max      time  links  exchange\n";
  for (const Spread& row : judgement.links) {
    out << std::exchange(heading, "")
        << fmt::format("{:>9} {:>9} {:>9} {:>9} {:6}  {}\n", rate_text(row.rates.min),
                       rate_text(row.rates.median), rate_text(row.rates.max),
                       seconds_text(link_seconds(run, row)), row.members, run.case_text(row.index));
    print_standards(out, row, true);
  }
}

/// The means over the ranks. Nothing if none timed it.
std::string product_line(const Run& run, size_t index, std::optional<size_t> peer) {
  Phases sum;
  const Record* any = nullptr;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const Record& record = run.record(index, rank);
    if (!record.timed() || !record.share) continue;
    const Phases& own = record.share->seconds;
    sum = {sum.computing + own.computing, sum.packing + own.packing, sum.waiting + own.waiting};
    any = &record;
  }
  if (any == nullptr) return {};
  const auto share = [&](double seconds) {
    return sum.total() > 0 ? fmt::format("{:.0f}%", 100 * seconds / sum.total()) : "";
  };
  const double seconds = mean_seconds(run, index);
  return fmt::format(
      "{:>9} {:>10} {:>9} {:>7} {:>7} {:>14}  {}; {}\n", seconds_text(seconds),
      rate_text(1e-9 * any->figures.bytes * static_cast<double>(any->share.value().ranks) / seconds),
      share(sum.computing), share(sum.packing), share(sum.waiting), speed_up_text(run, index, peer),
      run.case_text(index), one_line(any->algorithm));
}

void print_distributed(std::ostream& out, const Run& run) {
  std::string lines;
  for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
    end = run.cases[first].distributed ? end_of_variants(run.cases, first) : first + 1;
    for (size_t index = first; index < end && run.cases[first].distributed; ++index)
      lines += product_line(run, index, fastest_peer(run, first, end));
  }
  if (!lines.empty())
    out << "     time total GB/s computing packing waiting over best peer  distributed product\n" << lines;
}

void print_run_warnings(std::ostream& out, const Run& run) {
  std::map<std::string, Names> warned;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    for (const std::string& warning : run.systems[rank] ? run.systems[rank]->warnings : Names())
      warned[warning].push_back(run.hosts[rank]);
  }
  for (const auto& [warning, hosts] : warned)
    out << "Warning" << (run.ranks() > 1 ? " on " + host_ranges(hosts, 8) : "") << ": " << one_line(warning)
        << '\n';
}

void print_drift(std::ostream& out, const Run& run) {
  for (size_t index = 0; index < run.cases.size(); ++index) {
    size_t worst = 0;
    for (size_t rank = 1; rank < run.ranks(); ++rank) {
      if (std::abs(run.record(index, rank).soak.drift()) > std::abs(run.record(index, worst).soak.drift()))
        worst = rank;
    }
    const Record& record = run.record(index, worst);
    if (!record.timed()) continue;
    out << fmt::format("Soak: time drifted by {:+.1f}% over {} passes: ", 100 * record.soak.drift(),
                       record.soak.count)
        << (run.ranks() > 1 ? fmt::format("{} {}, most on {}", one_line(run.cases[index].name),
                                          name_of(run.cases[index].variant), one_line(run.hosts[worst]))
                            : run.case_text(index))
        << '\n';
  }
}

std::string matrix_file_of(const Case& c) {
  for (const Setting& setting : params_of(c)) {
    if (const auto* matrix = std::get_if<MatrixSpec>(&setting.value)) return matrix->file;
  }
  return {};
}

struct FileTally {
  size_t problems = 0, skipped = 0;
  std::string first_cause;
};

std::map<std::string, FileTally> tally_files(const Run& run) {
  std::map<std::string, FileTally> files;
  for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
    end = end_of_variants(run.cases, first);
    const std::string file = matrix_file_of(run.cases[first]);
    if (file.empty()) continue;
    FileTally& tally = files[file];
    ++tally.problems;
    bool skipped = true;
    for (size_t index = first; index < end; ++index)
      skipped = skipped && run.record(index, 0).is(State::skipped);
    if (skipped && tally.skipped++ == 0) tally.first_cause = run.record(first, 0).reason;
  }
  return files;
}

void print_skipped_files(std::ostream& out, const Run& run) {
  constexpr size_t most_named = 20;
  const std::map<std::string, FileTally> files = tally_files(run);
  size_t whole = 0;
  Names lines;
  for (const auto& [file, tally] : files) {
    if (tally.skipped == 0) continue;
    const bool all = tally.skipped == tally.problems;
    whole += all ? 1 : 0;
    lines.push_back((tally.first_cause.rfind(file, 0) == 0 ? "" : file + ": ") + tally.first_cause +
                    (all ? "" : fmt::format(" ({} of its {} problems)", tally.skipped, tally.problems)));
  }
  if (files.size() < 2 || lines.empty()) return;
  out << fmt::format("Skipped {} of {} matrix files{}:\n", whole, files.size(),
                     lines.size() > whole ? fmt::format(", and {} in part", lines.size() - whole) : "");
  for (size_t i = 0; i < std::min(lines.size(), most_named); ++i) out << "  - " << one_line(lines[i]) << '\n';
  if (lines.size() > most_named) out << "  - and " << lines.size() - most_named << " more\n";
}

/// Each ratio has the index of its case.
std::string summary_of_ratios(const Run& run, const std::vector<std::pair<double, size_t>>& all) {
  double logarithms = 0, wins = 0;
  for (const auto& ratio : all) {
    logarithms += std::log(ratio.first);
    wins += ratio.first > 1 ? 1 : 0;
  }
  const auto count = static_cast<double>(all.size());
  const auto [worst, index] = *std::min_element(all.begin(), all.end());
  if (all.size() == 1) return fmt::format("{:.2f}, on {}", worst, one_line(run.cases[index].name));
  return fmt::format("geometric mean {:.2f}, wins {} of {} ({:.0f}%), worst {:.2f} on {}",
                     std::exp(logarithms / count), wins, count, 100 * wins / count, worst,
                     one_line(run.cases[index].name));
}

/// The tuned tier's speed-ups over each other variant, on the problems where both were timed.
void print_speed_ups(std::ostream& out, const Run& run) {
  std::map<Contender, std::vector<std::pair<double, size_t>>> ratios;
  std::map<Contender, size_t> noisy;
  for (const Rivals& rivals : rivals_of(run)) {
    for (const auto& [variant, index] : rivals.others) {
      auto& all = ratios[variant];
      if (is_too_noisy(run, rivals.tuned, index)) {
        ++noisy[variant];
      } else {
        all.emplace_back(mean_seconds(run, index) / mean_seconds(run, rivals.tuned), rivals.tuned);
      }
    }
  }
  for (const auto& [variant, all] : ratios) {
    out << "Tuned over " << name_of(variant) << ": "
        << (all.empty() ? "too noisy to tell" : summary_of_ratios(run, all)) << '\n';
    if (noisy[variant] > 0 && !all.empty())
      out << "  That leaves out " << noisy[variant] << " too noisy to tell.\n";
  }
}

}  // namespace

void print_closing(std::ostream& out, const Run& run, const Judgement& judgement) {
  out << '\n';
  print_spreads(out, run, judgement);
  print_distributed(out, run);
  print_run_warnings(out, run);
  if (run.duration > 0) print_drift(out, run);
  print_skipped_files(out, run);
  print_speed_ups(out, run);
  const Counts counts = counts_of(run);
  out << counts.passed << " passed, " << counts.failed << " failed, " << counts.skipped << " skipped";
  if (counts.unverified > 0) out << ", " << counts.unverified << " unverified";
  if (!run.complete()) out << "; INCOMPLETE, with " << counts.missing << " not run";
  out << '\n';
  for (const auto& [tier, score] : scores_of(run))
    out << "Score, " << name_of(tier) << ": " << (score ? rate_text(*score) + " GB/s" : "none")
        << remark_on_score(score_is_unmeasured(run, tier)) << '\n';
  print_ending(out, judgement.verdict, judgement.hosts.size(), &run);
}

}  // namespace minimove::driver
