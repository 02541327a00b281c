#include "judge/output/joint_lines.hpp"

#include <set>

#include "common/model/settings.hpp"
#include "judge/rules/links.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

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
      "{:>9} {:>10} {:>9} {:>7} {:>7} {:>6}  {}; {}\n", seconds_text(seconds),
      rate_text(1e-9 * any->figures.bytes * static_cast<double>(any->share.value().ranks) / seconds),
      share(sum.computing), share(sum.packing), share(sum.waiting),
      peer && !is_peer(run.cases[index].variant) ? fmt::format("{:.2f}", mean_seconds(run, *peer) / seconds)
                                                 : "",
      run.case_text(index), one_line(any->algorithm));
}

}  // namespace

void print_links(std::ostream& out, const Run& run, const MachineSummary& machine) {
  constexpr size_t most_lines = 100;
  if (machine.links.empty()) return;
  out << fmt::format("{:>9} {:>9} {:>9} {:>9} {:>6}  exchange\n", "min GB/s", "median", "max", "time",
                     "links");
  std::set<std::string> culprits;
  for (const LinkSpread& links : machine.links) {
    out << fmt::format("{:>9} {:>9} {:>9} {:>9} {:6}  {}\n", rate_text(links.min), rate_text(links.median),
                       rate_text(links.max), seconds_text(links.seconds), links.links,
                       run.case_text(links.index));
    for (const Norm& norm : links.norms)
      out << fmt::format("{:48}median {}, allowance {:g}%, for {} {}\n", "", rate_text(norm.median),
                         100 * norm.allowance, norm.ranks, one_line(norm.kind));
    for (const SlowLinks& slow : links.slow) {
      if (slow.of == SlowLinks::Of::rank || culprits.size() == most_lines)
        continue;  // Ranks are named with the other slow ones.
      culprits.insert(culprit_text(run, slow));
    }
  }
  for (const std::string& culprit : culprits) out << "Slow: " << culprit << '\n';
}

void print_distributed(std::ostream& out, const Run& run) {
  std::string lines;
  std::string skips;
  for (size_t first = 0, end = 0; first < run.cases.size(); first = end) {
    end = run.cases[first].is_joint() ? end_of_variants(run.cases, first) : first + 1;
    for (size_t index = first; index < end && run.cases[first].is_joint(); ++index) {
      lines += product_line(run, index, fastest_peer(run, first, end));
      const Record& record = run.record(index, 0);
      if (run.ranks() > 1 && record.is(State::skipped) && !record.no_partner)
        skips += fmt::format("Skipped: {}: {}\n", run.case_text(index), one_line(record.reason));
    }
  }
  if (!lines.empty())
    out << fmt::format("{:>9} {:>10} {:>9} {:>7} {:>7} {:>6}  distributed product\n", "time", "total GB/s",
                       "computing", "packing", "waiting", "x peer");
  out << lines << skips;
}

}  // namespace minimove::driver
