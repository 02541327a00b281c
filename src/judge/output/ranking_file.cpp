#include "common/results/json.hpp"
#include "judge/output/causes.hpp"
#include "judge/output/runs.hpp"
#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

Json stated(double value) { return value > 0 ? Json(value) : Json(); }

/// Both tiers are always there, with null for a figure that cannot be had.
template <class Figure>
Json by_tier(const RankedBid& ranked, Figure TierFigures::*figure) {
  Json fields;
  for (const Contender tier : scored_tiers) {
    const auto found = ranked.tiers.find(tier);
    fields[name_of(tier)] =
        found == ranked.tiers.end() ? Json() : or_null(std::optional<double>(found->second.*figure));
  }
  return fields;
}

Json encode_kernels(const RankedBid& ranked) {
  Json kernels = Json::object();
  for (const auto& [tier, figures] : ranked.tiers) {
    for (const auto& [kernel, ratio] : figures.kernels) {
      if (!kernels.contains(kernel)) kernels[kernel] = {{"baseline", nullptr}, {"tuned", nullptr}};
      kernels[kernel][name_of(tier)] = ratio;
    }
  }
  return kernels;
}

Json encode_scored_cases(const Ranking& ranking, const RankedBid& ranked) {
  Json list = Json::array();
  for (size_t i = 0; i < ranked.rates.size(); ++i) {
    const ScoredCase& c = ranking.cases[i];
    list.push_back({{"name", c.name},
                    {"kernel", c.kernel},
                    {"tier", name_of(c.tier)},
                    {"weight", c.weight},
                    {"measured_gbytes_per_s", stated(ranked.rates[i])},
                    {"factor", ranked.factors[i]},
                    {"ratio", stated(ranking.case_ratio(ranked, i))}});
  }
  return list;
}

Json encode_bid(const Ranking& ranking, const RankedBid& ranked) {
  const Bid& bid = ranked.bid;
  Json factors = Json::object();
  for (const ProjectedFactor& factor : bid.factors) factors[factor.name][name_of(factor.tier)] = factor.value;
  Json run;
  if (ranked.ranks > 0) {
    run = {{"device", ranked.device},
           {"ranks", ranked.ranks},
           {"devices_at_once", ranked.at_once},
           {"deck", ranked.deck},
           {"commit", ranked.commit}};
  }
  return {{"name", bid.name},
          {"projected", bid.projected()},
          {"qualifies", ranked.qualifies()},
          {"ratio", by_tier(ranked, &TierFigures::ratio)},
          {"ratio_per_cost", by_tier(ranked, &TierFigures::ratio_per_cost)},
          {"ratio_per_watt", by_tier(ranked, &TierFigures::ratio_per_watt)},
          {"kernels", encode_kernels(ranked)},
          {"reasons", lines_of(ranked.verdict, true)},
          {"causes", encode(causes_of(ranked.verdict, true))},
          {"remarks", lines_of(ranked.verdict, false)},
          {"findings", encode(ranked.verdict)["findings"]},
          {"result", bid.result.name},
          {"patched_result", bid.patched ? Json(bid.patched->name) : Json()},
          {"largest_factor", stated(ranked.largest_factor())},
          {"devices", bid.devices},
          {"cost", stated(bid.cost)},
          {"watts", stated(bid.watts)},
          {"factors", factors},
          {"run", run},
          {"measured_score", by_tier(ranked, &TierFigures::measured)},
          {"score", by_tier(ranked, &TierFigures::score)},
          {"total", by_tier(ranked, &TierFigures::total)},
          {"per_cost", by_tier(ranked, &TierFigures::per_cost)},
          {"per_watt", by_tier(ranked, &TierFigures::per_watt)},
          {"cases", encode_scored_cases(ranking, ranked)}};
}

Names bid_names(const std::vector<const RankedBid*>& order) {
  Names names;
  for (const RankedBid* ranked : order) names.push_back(ranked->bid.name);
  return names;
}

}  // namespace

void write_ranking(std::ostream& out, const Ranking& ranking, const std::string& source,
                   const std::string& contract) {
  Json bids = Json::array();
  for (const RankedBid& ranked : ranking.bids) bids.push_back(encode_bid(ranking, ranked));
  const Json file{{"kind", "ranking"},
                  {"source", source},
                  {"contract", contract.empty() ? Json() : Json(contract)},
                  {"order_by", name_of(ranking.order_by)},
                  {"best_per_cost", bid_names(ranking.best_by(&TierFigures::per_cost))},
                  {"best_per_watt", bid_names(ranking.best_by(&TierFigures::per_watt))},
                  {"bids", bids},
                  {"reference", encode_bid(ranking, ranking.reference)}};
  out << dump(file, 1) << '\n';
}

}  // namespace minimove::driver
