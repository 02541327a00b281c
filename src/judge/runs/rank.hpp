// Bids in order against a reference system. docs/procurement.md has the rules.
#pragma once

#include <algorithm>

#include "judge/rules/projection.hpp"
#include "judge/rules/terms.hpp"
#include "judge/terms/bids.hpp"

namespace minimove::driver {

/// One tier of one system. Every figure but `measured` has the factors of a projection in it.
struct TierFigures {
  double measured = 0, score = 0;  ///< In GB/s for each device.
  double total = 0;                ///< The devices times the score.
  double ratio = 0;                ///< The total over the reference's.
  bool unmeasured_launch = false;
  /// The total over the cost and the watts, and each of those over the reference's.
  std::optional<double> per_cost, per_watt, ratio_per_cost, ratio_per_watt;
  /// The ratio over each kernel's cases alone, in the deck's order.
  std::vector<std::pair<std::string, double>> kernels;
};

struct RankedBid {
  Bid bid;
  std::string device, commit, deck;
  size_t ranks = 0, at_once = 0;  ///< The second is the fewest devices that ran together on one host.
  Verdict verdict{true};
  /// For each scored case. There are no rates and no tiers if the file is edited, partial or of another deck.
  std::vector<double> rates, factors;
  std::map<Contender, TierFigures> tiers;

  bool qualifies() const { return verdict.passed(); }
  /// 0 if the bid is not projected.
  double largest_factor() const {
    return bid.projected() ? *std::max_element(factors.begin(), factors.end()) : 0;
  }
};

struct Ranking {
  Contender order_by = Contender::tuned;
  std::vector<ScoredCase> cases;
  RankedBid reference;
  std::vector<RankedBid> bids;  ///< Best first, and those that do not qualify last.

  /// The bid's devices times its rate in scored case `i`, over the same for the reference.
  double case_ratio(const RankedBid& bid, size_t i) const;
  /// The bids that qualify and have this figure in the tier that orders them, best first by it.
  std::vector<const RankedBid*> best_by(std::optional<double> TierFigures::*figure) const;
};

/// Takes the bids one at a time, so that few runs are ever held.
class Ranker {
 public:
  /// The bids are held to `terms`, and to the reference's deck. Throws InputError if the reference has no
  /// score to rank by.
  Ranker(const Bids& bids, Run reference, Contract terms = {});

  /// Each throws InputError for a factor that names nothing.
  /// `patched` is the run of the bid's patched file, which gives the tuned tier, or null.
  void add(const Bid& bid, const Run& run, const Run* patched = nullptr);
  void add_unsound(const Bid& bid, const std::string& cause);

  const Ranking& ranking() const { return ranking_; }

 private:
  void add_figures(const Run& baseline, const Run& tuned, RankedBid& ranked) const;
  void place(RankedBid ranked);

  Run reference_;
  Contract terms_;
  Ranking ranking_;
};

}  // namespace minimove::driver
