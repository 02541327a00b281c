// Which ranks exchange with which, round by round. docs/ranks.md describes the schedules.
#pragma once

#include <optional>
#include <vector>

#include "common/model/types.hpp"

namespace minimove::driver {

enum class Pairs { all, node, spread };

/// The ranks, by host. Hosts are numbered as they first appear, and a rank's place is its number on its host.
struct RankLayout {
  /// From the name of each rank's host.
  explicit RankLayout(const Names& hosts);

  std::vector<std::vector<size_t>> ranks_on;
  std::vector<size_t> host_of, place_of;
  size_t most_places = 0;
};

/// No pair meets twice, and no rank has two partners in a round.
class Pairing {
 public:
  Pairing(Pairs pairs, const Names& hosts);

  size_t rounds() const { return rounds_.size(); }

  /// In constant time. Nothing if the rank sits the round out.
  std::optional<size_t> partner(size_t rank, size_t round) const;

 private:
  struct Round {
    bool within_hosts;
    size_t turn;         ///< Of the tournament among the places, or among the hosts.
    size_t shift = 0;    ///< Between hosts, from a rank's place to its partner's.
    size_t earlier = 0;  ///< How often the same hosts have met before.
  };

  void add_spread(size_t ranks);

  RankLayout layout_;
  std::vector<Round> rounds_;
};

}  // namespace minimove::driver
