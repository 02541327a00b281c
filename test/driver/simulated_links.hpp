// A simulated machine that has run one joint case.
#pragma once

#include <functional>

#include "common/deck/sweep.hpp"
#include "common/model/run.hpp"

namespace minimove::driver::test {

/// Hosts n0, n1 and so on.
inline Names simulated_hosts(size_t ranks, size_t per_host) {
  Names hosts;
  for (size_t rank = 0; rank < ranks; ++rank) hosts.push_back(fmt::format("n{}", rank / per_host));
  return hosts;
}

/// Of one case, and with no record yet.
inline Run simulated_run(const Names& hosts, const std::string& keys) {
  const NodePtr entry = parse_yaml(source_from("{" + keys + "}", Location("links"))).at(0);
  Run run;
  run.shape(expand_entries({{entry}}, map_node(entry->where), false), hosts);
  run.stopped = false;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    System& system = run.systems[rank].emplace();
    system.host = hosts[rank];
    system.device = {"simulated", std::to_string(rank), 1 << 30, 1 << 20, 0, 0, Gpu()};
  }
  return run;
}

/// speed(a, b), with a < b, is relative. Each link is also up to 3% off.
inline Run simulated_exchange(const Names& hosts, const std::string& keys,
                              const std::function<double(size_t, size_t)>& speed) {
  Run run = simulated_run(hosts, "function: exchange, n: 1e6, " + keys);
  const Pairing pairing(run.cases[0].own->pairs().value(), hosts);
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    Observed observed{State::passed};
    std::vector<double> times;
    for (size_t round = 0; round < pairing.rounds(); ++round) {
      const std::optional<size_t> peer = pairing.partner(rank, round);
      if (!peer) continue;
      const auto [a, b] = std::minmax(rank, *peer);
      const double seconds =
          1e-3 / speed(a, b) * (0.97 + 0.001 * static_cast<double>((31 * a + 17 * b) % 61));
      observed.links.push_back({*peer, seconds, 0.99 * seconds, 0.01});
      times.push_back(seconds);
    }
    std::sort(times.begin(), times.end());
    if (!times.empty()) observed.samples.seconds = {times[(times.size() - 1) / 2]};
    observed.sort_links();
    observed.moved_bytes = run.cases[0].work({}).bytes;
    if (observed.links.empty()) {
      observed.state = State::skipped;
      observed.no_partner = true;
    }
    run.put(record_of(observed, run.cases[0], 0, rank, run.systems[rank].value()));
  }
  return run;
}

}  // namespace minimove::driver::test
