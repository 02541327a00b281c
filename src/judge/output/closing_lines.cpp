#include "judge/output/closing_lines.hpp"

#include "common/model/settings.hpp"
#include "judge/rules/standings.hpp"

namespace minimove::driver {
namespace {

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

}  // namespace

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

void print_standings(std::ostream& out, const Run& run) {
  for (const Standing& standing : standings_of(run)) {
    out << fmt::format("Tuned over {}: geometric mean {:.2f}, wins {} of {} ({:.0f}%), worst {:.2f} on {}\n",
                       name_of(standing.rival), standing.geometric_mean, standing.wins, standing.problems,
                       100 * static_cast<double>(standing.wins) / static_cast<double>(standing.problems),
                       standing.worst, one_line(run.case_text(standing.worst_case)));
  }
}

}  // namespace minimove::driver
