#include "judge/output/summary.hpp"

#include "judge/rules/health.hpp"

namespace minimove::driver {
namespace {

Json encode_ranks(const Run& run, const std::vector<size_t>& ranks) {
  Json list = Json::array();
  for (const size_t rank : ranks) {
    const std::optional<System>& system = run.systems[rank];
    list.push_back(
        {{"rank", rank}, {"host", run.hosts[rank]}, {"device", system ? Json(system->device.id) : Json()}});
  }
  return list;
}

Json encode_norms(const std::vector<Norm>& norms, const char* members = "ranks") {
  Json list = Json::array();
  for (const Norm& norm : norms) {
    list.push_back(
        {{"kind", norm.kind}, {members, norm.ranks}, {"median", norm.median}, {"allowance", norm.allowance}});
  }
  return list;
}

Json encode_short_hosts(const std::vector<ShortHost>& hosts) {
  Json list = Json::array();
  for (const ShortHost& host : hosts)
    list.push_back({{"host", host.host}, {"devices", host.devices}, {"expected", host.expected}});
  return list;
}

Json encode_links(const Run& run, const LinkSpread& links) {
  Json fields{{"case", links.index},         {"name", run.cases[links.index].name},
              {"links", links.links},        {"min", links.min},
              {"median", links.median},      {"max", links.max},
              {"seconds", links.seconds},    {"kinds", encode_norms(links.norms, "links")},
              {"slow_links", Json::array()}, {"slow_ranks", Json::array()},
              {"slow_hosts", Json::array()}};
  for (const SlowLinks& slow : links.slow) {
    if (slow.of == SlowLinks::Of::host) {
      fields["slow_hosts"].push_back(run.hosts[slow.rank]);
    } else if (slow.of == SlowLinks::Of::rank) {
      fields["slow_ranks"].push_back(slow.rank);
    } else {
      fields["slow_links"].push_back({{"ranks", {slow.rank, slow.peer}},
                                      {"hosts", Names{run.hosts[slow.rank], run.hosts[slow.peer]}},
                                      {"gbytes_per_s", slow.rate},
                                      {"wanted", slow.wanted}});
    }
  }
  return fields;
}

Json encode_machine(const Run& run, const MachineSummary& machine) {
  Json cases = Json::array();
  for (const Spread& row : machine.cases) {
    cases.push_back({{"case", row.index},
                     {"name", run.cases[row.index].name},
                     {"ranks", row.ranks},
                     {"min", row.min},
                     {"mean", row.mean},
                     {"max", row.max},
                     {"spread", row.spread},
                     {"within_limit", row.within_limit},
                     {"slow_ranks", row.slow},
                     {"fast_ranks", row.fast}});
    if (run.version > 1) cases.back()["kinds"] = encode_norms(row.norms);
  }
  Json fields{{"ranks", run.ranks()},
              {"hosts", machine.hosts},
              {"slow", encode_ranks(run, machine.slow)},
              {"failed", encode_ranks(run, machine.failed)},
              {"lost", encode_ranks(run, machine.lost)},
              {"missing_hosts", machine.missing_hosts},
              {"shared_devices", encode_ranks(run, machine.shared_devices)},
              {"cases", cases}};
  if (run.version > 1) fields["short_hosts"] = encode_short_hosts(machine.short_hosts);
  // Left out when empty, as it is in the files that were written before ranks were placed.
  if (!machine.far_from_gpu.empty()) fields["far_from_gpu"] = encode_ranks(run, machine.far_from_gpu);
  for (const LinkSpread& links : machine.links) fields["links"].push_back(encode_links(run, links));
  if (run.version == 1) return fields;
  for (const auto& [rank, findings] : unusual_devices(run))
    fields["unusual"].emplace_back(encode_ranks(run, {rank})[0])["findings"] = findings;
  return fields;
}

Json encode_ratios(const Run& run, const std::vector<Ratio>& ratios) {
  Json list = Json::array();
  for (const Ratio& ratio : ratios) {
    Json fields{{"case", ratio.index}, {"name", run.cases[ratio.index].name}};
    if (ratio.over_baseline) fields["over_baseline"] = *ratio.over_baseline;
    if (ratio.over_peer) fields.update({{"over_peer", *ratio.over_peer}, {"peer_case", ratio.peer}});
    list.push_back(std::move(fields));
  }
  return list;
}

}  // namespace

Json encode(const Run& run, const Summary& summary) {
  Json scores = Json::object();
  for (const Score& score : summary.scores)
    scores[name_of(score.tier)] = score.rate ? Json(*score.rate) : Json();
  // Version 1 knew no provisional acceptance.
  const char* acceptance =
      run.version == 1 && !summary.acceptance.failed() ? "passed" : summary.acceptance_name();
  Json fields{{"complete", summary.complete},
              {"total", summary.total},
              {"passed", summary.passed},
              {"failed", summary.failed},
              {"skipped", summary.skipped},
              {"unverified", summary.unverified},
              {"missing", summary.missing},
              {"verdict", summary.validity.applies ? Json(summary.verdict_name()) : Json()},
              {"score", scores},
              {"reasons", summary.validity.reasons},
              {"acceptance", summary.acceptance.applies ? Json(acceptance) : Json()},
              {"acceptance_reasons", summary.acceptance.reasons}};
  if (run.version > 1)
    fields.update(
        {{"provisos", summary.provisos}, {"bad_hosts", summary.bad_hosts}, {"remarks", summary.remarks}});
  if (summary.machine) fields["machine"] = encode_machine(run, *summary.machine);
  if (summary.brief) fields["brief"] = true;
  fields["exit_status"] = summary.exit_status;
  fields["ratios"] = encode_ratios(run, summary.ratios);
  return fields;
}

}  // namespace minimove::driver
