#include <algorithm>

#include "judge/output/runs.hpp"
#include "judge/output/verdict.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {
namespace {

using Rows = std::vector<Names>;

/// The first column is on the left, and the others on the right. One with no figure is left out.
void print_columns(std::ostream& out, const Rows& rows) {
  Names lines(rows.size());
  for (size_t column = 0; column < rows[0].size(); ++column) {
    if (std::all_of(rows.begin() + 1, rows.end(), [&](const Names& row) { return row[column] == "-"; }))
      continue;
    size_t width = 0;
    for (const Names& row : rows) width = std::max(width, row[column].size());
    for (size_t line = 0; line < rows.size(); ++line) {
      const std::string& cell = rows[line][column];
      lines[line] += column == 0 ? fmt::format("{:<{}}", cell, width) : fmt::format("  {:>{}}", cell, width);
    }
  }
  for (const std::string& line : lines) out << line << '\n';
}

std::string label_of(const RankedBid& ranked) {
  return one_line(ranked.bid.name) + (ranked.bid.patched ? " (patched)" : "") +
         (ranked.bid.projected() ? " (projected)" : "");
}

std::string figure_text(const char* form, std::optional<double> value) {
  return value && *value > 0 ? fmt::format(fmt::runtime(form), *value) : "-";
}

void print_tier(std::ostream& out, const Ranking& ranking, Contender tier) {
  const TierFigures& base = ranking.reference.tiers.at(tier);
  Rows totals{{name_of(tier) + " tier", "devices", "score, GB/s", "ratio", "ratio per cost", "ratio per watt",
               "GB/s per cost", "GB/s per watt"}};
  Rows kernels{{name_of(tier) + " ratio by kernel"}};
  for (const auto& kernel : base.kernels) kernels[0].push_back(kernel.first);
  const auto add_row = [&](const std::string& label, const RankedBid& ranked) {
    const auto found = ranked.tiers.find(tier);
    const TierFigures f = found == ranked.tiers.end() ? TierFigures() : found->second;
    const std::string factor =
        ranked.bid.projected() ? fmt::format(", up to x {:g}", ranked.largest_factor()) : "";
    totals.push_back({label + factor + remark_on_score(f.unmeasured_launch),
                      std::to_string(ranked.bid.devices), figure_text("{:.4g}", f.score),
                      figure_text("{:.3f}", f.ratio), figure_text("{:.3f}", f.ratio_per_cost),
                      figure_text("{:.3f}", f.ratio_per_watt), figure_text("{:.4g}", f.per_cost),
                      figure_text("{:.4g}", f.per_watt)});
    if (f.kernels.empty() || &ranked == &ranking.reference) return;
    kernels.push_back({label});
    for (const auto& kernel : f.kernels) kernels.back().push_back(figure_text("{:.3f}", kernel.second));
  };
  // Each tier has its own order.
  const auto merit = [&](const RankedBid* ranked) {
    return std::pair(ranked->qualifies(), ranked->tiers.count(tier) != 0 ? ranked->tiers.at(tier).ratio : 0);
  };
  std::vector<const RankedBid*> order;
  for (const RankedBid& ranked : ranking.bids) order.push_back(&ranked);
  std::stable_sort(order.begin(), order.end(), [&](auto* a, auto* b) { return merit(a) > merit(b); });
  size_t place = 0;
  for (const RankedBid* ranked : order) {
    add_row(!ranked->qualifies()        ? fmt::format("-  {}, does not qualify", label_of(*ranked))
            : merit(ranked).second == 0 ? fmt::format("-  {}, baseline only", label_of(*ranked))
                                        : fmt::format("{}. {}", ++place, label_of(*ranked)),
            *ranked);
  }
  add_row(fmt::format("   {}, the reference", label_of(ranking.reference)), ranking.reference);
  print_columns(out << '\n', totals);
  if (kernels.size() > 1) print_columns(out << '\n', kernels);
}

void print_order(std::ostream& out, const char* measure, const std::vector<const RankedBid*>& order) {
  Names places;
  for (const RankedBid* ranked : order)
    places.push_back(fmt::format("{}. {}", places.size() + 1, label_of(*ranked)));
  if (!places.empty()) out << "Best " << measure << ": " << join(places, "; ") << '\n';
}

std::string factors_text(const std::vector<ProjectedFactor>& factors) {
  Names words;
  for (size_t i = 0; i < factors.size(); ++i) {
    const ProjectedFactor& factor = factors[i];
    const bool both =
        i + 1 < factors.size() && factors[i + 1].name == factor.name && factors[i + 1].value == factor.value;
    words.push_back(
        fmt::format("{}{} x {:g}", factor.name, both ? "" : " (" + name_of(factor.tier) + ")", factor.value));
    if (both) ++i;
  }
  return join(words, ", ");
}

void print_notes(std::ostream& out, const RankedBid& ranked, const char* fault) {
  out << '\n' << label_of(ranked) << ": " << one_line(ranked.bid.result.name);
  if (ranked.bid.patched) out << ", and for the tuned tier " << one_line(ranked.bid.patched->name);
  if (ranked.ranks > 0) out << one_line(fmt::format(", measured on {} x {}", ranked.ranks, ranked.device));
  out << '\n';
  if (ranked.bid.projected())
    out << "  Projected from that run, and not measured: " << one_line(factors_text(ranked.bid.factors))
        << '\n';
  for (const std::string& reason : lines_of(ranked.verdict, true))
    out << "  " << fault << ": " << reason << '\n';
  for (const std::string& note : lines_of(ranked.verdict, false)) out << "  Note: " << note << '\n';
}

}  // namespace

void print_ranking(std::ostream& out, const Ranking& ranking) {
  out << "A ratio is a system's devices times its score, over the same for " << label_of(ranking.reference)
      << ". The " << name_of(ranking.order_by) << " tier orders the bids.\n";
  if (!ranking.reference.qualifies())
    out << "THE REFERENCE IS NOT SOUND, so no ratio is. Its faults are below.\n";
  print_order(out, "per cost", ranking.best_by(&TierFigures::per_cost));
  print_order(out, "per watt", ranking.best_by(&TierFigures::per_watt));
  print_tier(out, ranking, ranking.order_by);
  for (const auto& tier : ranking.reference.tiers) {
    if (tier.first != ranking.order_by) print_tier(out, ranking, tier.first);
  }
  for (const RankedBid& ranked : ranking.bids) print_notes(out, ranked, "Does not qualify");
  print_notes(out, ranking.reference, "Not sound");
}

}  // namespace minimove::driver
