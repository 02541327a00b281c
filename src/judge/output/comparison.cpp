#include "judge/output/runs.hpp"
#include "judge/output/verdict.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {

void print_comparison(std::ostream& out, const Comparison& comparison) {
  out << fmt::format("{:>10} {:>10} {:>7}  {:<17}  case\n", "ref GB/s", "new GB/s", "ratio", "new is");
  for (const Comparison::Row& row : comparison.rows) {
    out << (row.before > 0
                ? fmt::format("{:10.4g} {:10.4g} {:7.3f}  ", row.before, row.after, row.after / row.before)
                : std::string(31, ' '))
        << fmt::format("{:<17}  {}\n", row.call, one_line(row.subject));
  }
  if (!comparison.any_in_common) return;
  Names counts;
  for (const auto& [call, count] : comparison.tally) counts.push_back(fmt::format("{} {}", count, call));
  out << fmt::format("\n{}, at a tolerance of {:g}%\n", join(counts, ", "), 100 * comparison.tolerance);
  for (const auto& [tier, before, after, unmeasured] : comparison.scores)
    out << fmt::format("Score ratio, {}: {:.3f} ({:.4g} GB/s against {:.4g}){}\n", name_of(tier),
                       after / before, after, before, remark_on_score(unmeasured));
  print_verdict(out, comparison.verdict);
}

}  // namespace minimove::driver
