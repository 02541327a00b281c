#include "common/model/pairing.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace minimove::driver {
namespace {

constexpr size_t least_spread_rounds = 4;

/// The turns that it takes for each of some players to meet every other.
size_t turns_for(size_t players) { return players < 2 ? 0 : players - 1 + players % 2; }

/// Two players meet when their numbers add up to the turn. One is left over, and meets the last if that has
/// no number in the ring.
std::optional<size_t> opponent(size_t player, size_t players, size_t turn) {
  const size_t ring = turns_for(players);
  if (turn >= ring) return std::nullopt;
  if (player == ring) return turn * (ring + 1) / 2 % ring;
  const size_t other = (turn + ring - player) % ring;
  if (other != player) return other;
  return ring < players ? std::optional(ring) : std::nullopt;
}

}  // namespace

RankLayout::RankLayout(const Names& hosts) {
  std::unordered_map<std::string_view, size_t> numbers;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    const size_t host = numbers.emplace(hosts[rank], numbers.size()).first->second;
    ranks_on.resize(numbers.size());
    host_of.push_back(host);
    place_of.push_back(ranks_on[host].size());
    ranks_on[host].push_back(rank);
    most_places = std::max(most_places, ranks_on[host].size());
  }
}

Pairing::Pairing(Pairs pairs, const Names& hosts) : layout_(hosts) {
  if (pairs == Pairs::spread) {
    add_spread(hosts.size());
    return;
  }
  // A smaller host of an odd size may need as many turns as the largest, but never more.
  for (size_t turn = 0; turn < turns_for(layout_.most_places); ++turn) rounds_.push_back({true, turn});
  if (pairs == Pairs::node) return;
  for (size_t turn = 0; turn < turns_for(layout_.ranks_on.size()); ++turn) {
    for (size_t shift = 0; shift < layout_.most_places; ++shift)
      rounds_.push_back({false, turn, shift, shift});
  }
}

/// Turns that lie far apart, so that a host meets near ones and far ones. A lone host spreads its own ranks.
void Pairing::add_spread(size_t ranks) {
  const bool lone = layout_.ranks_on.size() == 1;
  const size_t turns = turns_for(lone ? ranks : layout_.ranks_on.size());
  const size_t shifts = lone ? 1 : layout_.most_places;
  size_t wanted = least_spread_rounds;
  while (size_t{1} << wanted < ranks) ++wanted;
  // Few hosts meet again, with other places, and all of them equally often.
  if (turns > 0 && wanted > turns) wanted = (wanted + turns - 1) / turns * turns;
  std::set<size_t> taken;
  for (size_t round = 0; round < std::min(wanted, turns * shifts); ++round) {
    if (round >= turns) {
      const Round last = rounds_[round - turns];
      rounds_.push_back({lone, last.turn, last.shift + 1, last.earlier + 1});
      continue;
    }
    constexpr size_t golden = 618'034, whole = 1'000'000;
    size_t turn = round * golden % whole * turns / whole;
    while (!taken.insert(turn).second) turn = (turn + 1) % turns;
    rounds_.push_back({lone, turn, round % shifts});
  }
}

std::optional<size_t> Pairing::partner(size_t rank, size_t round) const {
  const auto [within_hosts, turn, shift, earlier] = rounds_[round];
  const size_t host = layout_.host_of[rank];
  const size_t place = layout_.place_of[rank];
  const std::vector<size_t>& here = layout_.ranks_on[host];
  if (within_hosts) {
    const std::optional<size_t> other = opponent(place, here.size(), turn);
    return other ? std::optional(here[*other]) : std::nullopt;
  }
  const std::optional<size_t> other_host = opponent(host, layout_.ranks_on.size(), turn);
  if (!other_host) return std::nullopt;
  const std::vector<size_t>& there = layout_.ranks_on[*other_host];
  // On a ring of the larger host's places, every rank of the smaller has a partner.
  const size_t ring = std::max(here.size(), there.size());
  if (earlier >= ring) return std::nullopt;
  const size_t other = (host < *other_host ? place + shift : place + ring - shift % ring) % ring;
  return other < there.size() ? std::optional(there[other]) : std::nullopt;
}

}  // namespace minimove::driver
