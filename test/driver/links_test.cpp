// Who exchanges with whom, and the verdict on their links, on simulated machines.

#include <set>

#include "judge/rules/facts.hpp"
#include "judge/runs/merge.hpp"
#include "simulated_links.hpp"
#include "simulated_machine.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

using RankPairs = std::set<std::pair<size_t, size_t>>;

/// Each pair must be mutual, and must not come twice.
RankPairs pairs_met(Pairs which, const Names& hosts) {
  const Pairing pairing(which, hosts);
  RankPairs met;
  for (size_t round = 0; round < pairing.rounds(); ++round) {
    for (size_t rank = 0; rank < hosts.size(); ++rank) {
      const std::optional<size_t> peer = pairing.partner(rank, round);
      if (!peer) continue;
      EXPECT_TRUE(*peer != rank && pairing.partner(*peer, round) == rank);
      EXPECT_TRUE(met.emplace(rank, *peer).second);
    }
  }
  return met;
}

/// Each failing finding, with the ranks or the host that it blames; and then the bad hosts.
std::string named_slow(const driver::Run& run) {
  const Verdict verdict = judge(run).verdict;
  Names culprits;
  for (const Finding& f : verdict.findings) {
    if (!f.fails) continue;
    culprits.push_back(f.code == Code::slow_link ? fmt::format("link {} to {}", f.ends.first, f.ends.second)
                       : f.code == Code::slow_rank_links ? fmt::format("rank {}", f.rank.value())
                       : f.code == Code::slow_host_links ? "host " + f.host
                                                         : name_of(f.code));
  }
  return join(culprits, "; ") + " | " + join(verdict.bad_hosts(), " ");
}

/// Of a run, and of a retest a day later.
driver::Run merged(driver::Run first, driver::Run retest) {
  first.started = "2030-01-01T00:00:00Z";
  retest.started = "2030-01-02T00:00:00Z";
  Merger merger;
  merger.add(retest, {"retest", "2"});
  merger.add(first, {"first", "1"});
  return merger.finish();
}

TEST(Pairing, AllAndNodeTakeEachOfTheirPairsOnce) {
  std::vector<Names> machines{{"a", "b", "a", "c", "b", "a", "a", "d"}};
  for (size_t ranks = 1; ranks <= 21; ++ranks) {
    for (const size_t per_host : {1, 2, 3, 4, 8}) machines.push_back(simulated_hosts(ranks, per_host));
  }
  for (const Names& hosts : machines) {
    RankPairs all;
    RankPairs node;
    for (size_t a = 0; a < hosts.size(); ++a) {
      for (size_t b = 0; b < hosts.size(); ++b) {
        if (a != b) all.emplace(a, b);
        if (a != b && hosts[a] == hosts[b]) node.emplace(a, b);
      }
    }
    EXPECT_EQ(pairs_met(Pairs::all, hosts), all);
    EXPECT_EQ(pairs_met(Pairs::node, hosts), node);
    EXPECT_EQ(pairs_met(Pairs::spread, hosts).empty(), hosts.size() == 1);
  }
  EXPECT_EQ(Pairing(Pairs::all, simulated_hosts(64, 8)).rounds(), 63U);
}

TEST(Pairing, SpreadMeetsAnotherHostInEachOfFewRounds) {
  for (const auto& [ranks, rounds] : {std::pair<size_t, size_t>{40, 6}, {1004, 10}, {10'000, 14}}) {
    const Names hosts = simulated_hosts(ranks, 4);
    EXPECT_EQ(Pairing(Pairs::spread, hosts).rounds(), rounds);
    std::vector<std::set<std::string>> others(ranks);
    for (const auto& [rank, peer] : pairs_met(Pairs::spread, hosts)) others[rank].insert(hosts[peer]);
    for (size_t rank = 0; rank < ranks; ++rank)
      ASSERT_TRUE(others[rank].size() + 1 >= rounds && others[rank].count(hosts[rank]) == 0);
  }
}

TEST(Pairing, SpreadLeavesOutNoHostOfAnUnevenMachine) {
  for (size_t count = 3; count <= 9; ++count) {
    for (size_t large = 0; large < count; ++large) {
      for (const size_t more : {1, 3, 7}) {
        Names hosts = simulated_hosts(count, 1);
        hosts.insert(hosts.end(), more, std::string(hosts[large]));
        std::map<std::string, std::set<std::string>> others;
        for (const auto& [rank, peer] : pairs_met(Pairs::spread, hosts))
          others[hosts[rank]].insert(hosts[peer]);
        for (const std::string& host : hosts)
          ASSERT_GE(others[host].size(), 2U) << host << " of " << join(hosts, " ");
      }
    }
  }
}

TEST(Links, ALinkARankAndAHostAreToldApart) {
  for (const auto& [ranks, per_host] :
       {std::pair<size_t, size_t>{3, 1}, {4, 1}, {6, 2}, {32, 4}, {10'000, 4}}) {
    const Names hosts = simulated_hosts(ranks, per_host);
    const auto with = [&](const std::function<bool(size_t, size_t)>& is_slow) {
      return named_slow(simulated_exchange(hosts, "pairs: spread",
                                           [&](size_t a, size_t b) { return is_slow(a, b) ? 0.5 : 1; }));
    };
    EXPECT_EQ(with([](size_t, size_t) { return false; }), " | ");
    const size_t peer = pairs_met(Pairs::spread, hosts).begin()->second;
    EXPECT_EQ(with([&](size_t a, size_t b) { return a == 0 && b == peer; }),
              fmt::format("link 0 to {} | ", peer));
    EXPECT_EQ(with([&](size_t a, size_t b) { return hosts[a] == "n2" || hosts[b] == "n2"; }), "host n2 | n2");
    if (per_host < 4) continue;
    EXPECT_EQ(with([](size_t a, size_t b) { return a == 9 || b == 9; }), "rank 9 | n2");
  }
}

TEST(Links, ALinkIsHeldOnlyAgainstItsKind) {
  // Neighbours within a host have four times the rate of the others there, and ten times that between hosts.
  const auto healthy = [](size_t a, size_t b) { return a / 4 != b / 4 ? 0.1 : a / 2 == b / 2 ? 1 : 0.25; };
  const Names hosts = simulated_hosts(12, 4);
  EXPECT_EQ(named_slow(simulated_exchange(hosts, "pairs: all", healthy)), " | ");
  EXPECT_EQ(
      named_slow(simulated_exchange(
          hosts, "pairs: all", [&](size_t a, size_t b) { return a == 4 && b == 5 ? 0.5 : healthy(a, b); })),
      "link 4 to 5 | n1");
}

TEST(Links, AReferenceHoldsLinksToItsSlowest) {
  const auto at = [](double speed) {
    return simulated_exchange(simulated_hosts(8, 4), "pairs: node", [=](size_t a, size_t b) {
      return a % 4 == 0 && b % 4 == 1 ? 0.25 * speed : speed;
    });
  };
  Contract contract;
  contract.reference = at(1);
  EXPECT_EQ(failures(at(1), contract), Names());
  EXPECT_EQ(failures(at(0.7), contract), (Names{"slow_link n0", "slow_link n1"}));
}

TEST(Links, ARankWithoutAPartnerIsNotAtFault) {
  const driver::Run run = simulated_exchange({"a", "a", "b", "b", "c"}, "pairs: node, floor: 1",
                                             [](size_t, size_t) { return 1; });
  EXPECT_EQ(failures(run), Names{"few_devices c"});
}

TEST(Links, AMergeNumbersThePeersAnewAndDropsTheLinksOfAReplacedHost) {
  const driver::Run machine =
      merged(simulated_exchange({"a", "b", "c", "d"}, "pairs: all",
                                [](size_t a, size_t) { return a == 0 ? 0.2 : 1; }),
             simulated_exchange({"e", "a"}, "pairs: all", [](size_t, size_t) { return 1; }));
  std::set<std::string> links;
  for (size_t rank = 0; rank < machine.ranks(); ++rank) {
    for (const LinkTime& link : machine.record(0, rank).links)
      links.insert(machine.hosts[rank] + machine.hosts[link.peer]);
  }
  EXPECT_EQ(links, (std::set<std::string>{"ae", "ea", "bc", "cb", "bd", "db", "cd", "dc"}));
  EXPECT_EQ(named_slow(machine), " | ");
  for (size_t rank = 0; rank < machine.ranks(); ++rank)
    EXPECT_EQ(contradictions_in(machine, machine.record(0, rank), machine.cases[0], false, nullptr), Names());
}

TEST(Links, ARetestOfOneHostAloneDoesNotClearItsNetwork) {
  for (const size_t per_host : {1, 2}) {
    for (const auto& [hosts, unlinked] :
         {std::pair(4, Names{"unlinked n0"}), {2, {"unlinked n0", "unlinked n1"}}}) {
      const driver::Run machine =
          merged(simulated_exchange(simulated_hosts(hosts * per_host, per_host), "pairs: all",
                                    [&](size_t a, size_t) { return a < per_host ? 0.2 : 1; }),
                 simulated_exchange(Names(per_host, "n0"), "pairs: all", [](size_t, size_t) { return 1; }));
      EXPECT_EQ(failures(machine), unlinked) << hosts << " hosts of " << per_host;
    }
  }
}

TEST(Links, ARetestOfTheRankThatEndedACaseBlamesNoOther) {
  const auto healthy = [](size_t, size_t) { return 1; };
  driver::Run ended = simulated_exchange({"a", "b", "c"}, "pairs: all", healthy);
  for (size_t rank = 0; rank < 3; ++rank) {
    Observed observed;
    observed.state = rank == 1 ? State::failed : State::skipped;
    if (rank != 1) observed.ended_by = 1;
    ended.put(record_of(observed, ended.cases[0], 0, rank, ended.systems[rank].value()));
  }
  EXPECT_EQ(failures(ended), (Names{"cut_short", "wrong_result b"}));
  Merger merger;
  merger.add(merged(ended, simulated_exchange({"b", "d"}, "pairs: all", healthy)), {"machine", "3"});
  EXPECT_EQ(failures(merger.finish({"b"})), Names{"cut_short"});
}

}  // namespace
}  // namespace minimove::driver::test
