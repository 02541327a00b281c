#include "judge/output/summary.hpp"

#include <algorithm>
#include <cmath>

#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

/// The findings by code, for the lists of `machine`.
class Lists {
 public:
  explicit Lists(const Verdict& verdict) {
    for (const Finding& finding : verdict.findings) by_code_[finding.code].push_back(&finding);
  }

  std::vector<const Finding*> with(std::initializer_list<Code> codes, size_t index = Findings::none) {
    std::vector<const Finding*> found;
    for (const Code code : codes) {
      std::copy_if(by_code_[code].begin(), by_code_[code].end(), std::back_inserter(found),
                   [&](const Finding* f) { return index == Findings::none || f->about->index == index; });
    }
    return found;
  }

  std::set<size_t> ranks(std::initializer_list<Code> codes, size_t index) {
    std::set<size_t> found;
    for (const Finding* finding : with(codes, index)) {
      if (finding->rank) found.insert(*finding->rank);
    }
    return found;
  }

  Json devices(std::initializer_list<Code> codes, bool with_text = false) {
    std::map<size_t, Json> by_rank;
    for (const Finding* f : with(codes)) {
      if (!f->rank) continue;
      Json& device =
          by_rank
              .try_emplace(*f->rank, Json{{"rank", *f->rank},
                                          {"host", f->host},
                                          {"device", f->device.empty() ? Json() : Json(f->device)}})
              .first->second;
      if (with_text) device["findings"].push_back(sentence_of(*f));
    }
    Json list = Json::array();
    for (auto& entry : by_rank) list.push_back(std::move(entry.second));
    return list;
  }

  Names hosts(Code code, size_t index = Findings::none) {
    Names names;
    for (const Finding* finding : with({code}, index)) names.push_back(finding->host);
    return names;
  }

 private:
  std::map<Code, std::vector<const Finding*>> by_code_;
};

Json encode_spread(const Run& run, const Spread& spread, const char* members) {
  Json fields{{"case", spread.index},          {"name", run.cases[spread.index].name},
              {members, spread.members},       {"min", spread.rates.min},
              {"median", spread.rates.median}, {"mean", spread.rates.mean},
              {"max", spread.rates.max},       {"spread", spread.range()}};
  for (const Standard& s : spread.standards)
    fields["kinds"].push_back(
        {{"kind", s.kind}, {members, s.members}, {"median", s.median}, {"allowance", s.allowance}});
  return fields;
}

Json encode_machine(const Run& run, const Judgement& judgement) {
  Lists lists(judgement.verdict);
  Json machine{
      {"ranks", run.ranks()},
      {"hosts", std::set<std::string>(run.hosts.begin(), run.hosts.end()).size()},
      {"slow",
       lists.devices({Code::slow, Code::under_floor, Code::spread, Code::drift, Code::slow_rank_links})},
      {"failed", lists.devices({Code::wrong_result, Code::skipped})},
      {"lost", lists.devices({Code::lost})},
      {"missing_hosts", lists.hosts(Code::missing_host)},
      {"shared_devices", lists.devices({Code::shared_device})},
      {"far_from_gpu", lists.devices({Code::far_from_gpu})},
      {"unusual", lists.devices({Code::unusual, Code::throttled, Code::ecc_off, Code::ecc_errors}, true)},
      {"short_hosts", Json::array()},
      {"cases", Json::array()}};
  for (const Finding* f : lists.with({Code::few_devices}))
    machine["short_hosts"].push_back({{"host", f->host},
                                      {"devices", std::lround(f->value.value())},
                                      {"expected", std::lround(f->limit.value())}});
  for (const Spread& spread : judgement.cases) {
    machine["cases"]
        .emplace_back(encode_spread(run, spread, "ranks"))
        .update({{"within_limit", lists.with({Code::slow, Code::spread}, spread.index).empty()},
                 {"slow_ranks", lists.ranks({Code::slow, Code::spread}, spread.index)},
                 {"fast_ranks", lists.ranks({Code::fast}, spread.index)}});
  }
  for (const Spread& spread : judgement.links) {
    Json slow = Json::array();
    for (const Finding* f : lists.with({Code::slow_link}, spread.index)) {
      const auto [a, b] = f->ends;
      slow.push_back({{"ranks", {a, b}},
                      {"hosts", Names{run.hosts[a], run.hosts[b]}},
                      {"gbytes_per_s", f->value.value()},
                      {"wanted", f->limit.value()}});
    }
    machine["links"]
        .emplace_back(encode_spread(run, spread, "links"))
        .update({{"seconds", link_seconds(run, spread)},
                 {"slow_links", slow},
                 {"slow_ranks", lists.ranks({Code::slow_rank_links}, spread.index)},
                 {"slow_hosts", lists.hosts(Code::slow_host_links, spread.index)}});
  }
  return machine;
}

/// `verdict` and `acceptance` spell the one verdict: for a run with a score, and for one of a machine or with
/// terms.
Json encode_verdict(const Run& run, const Verdict& verdict) {
  const bool passed = verdict.passed();
  const bool accepts = is_of_machine(run) || run.duration > 0 || run.deck.floored || !run.parts.empty() ||
                       (verdict.binding && !run.deck.scored);
  const Names reasons = lines_of(verdict, true);
  return {{"verdict", run.deck.scored ? Json(passed ? "VALID" : "INVALID") : Json()},
          {"reasons", run.deck.scored || !accepts ? reasons : Names()},
          {"acceptance", !accepts ? Json()
                                  : Json(!passed                    ? "failed"
                                         : run.deck.changes.empty() ? "passed"
                                                                    : "provisional")},
          {"acceptance_reasons", accepts ? reasons : Names()},
          {"provisos", run.deck.changes},
          {"codes", codes_of(verdict)},
          {"bad_hosts", verdict.bad_hosts()},
          {"remarks", lines_of(verdict, false)},
          {"exit_status", exit_status_of(verdict)}};
}

}  // namespace

int exit_status_of(const Verdict& verdict) {
  const auto is_fault = [](const Finding& f) {
    return f.fails && f.code != Code::incomplete && f.code != Code::nothing_ran;
  };
  if (verdict.passed()) return exit_ok;
  return verdict.binding || std::any_of(verdict.findings.begin(), verdict.findings.end(), is_fault)
             ? exit_wrong
             : exit_cannot_run;
}

Json summary_of(const Run& run, const Judgement& judgement) {
  Json fields = encode_verdict(run, judgement.verdict);
  fields.update(figures_of(run));
  for (const Rivals& rivals : rivals_of(run)) {
    for (const auto& other : rivals.others) {
      if (is_too_noisy(run, rivals.tuned, other.second))
        fields["noisy_ratios"].push_back(Json::array({rivals.tuned, other.second}));
    }
  }
  if (is_of_machine(run)) fields["machine"] = encode_machine(run, judgement);
  return fields;
}

Json brief_summary_of(const Run& run, const Counts& counts) {
  Verdict verdict{run.deck.scored || run.deck.floored || !run.expected_hosts.empty()};
  verdict.add(Code::incomplete)
      .at(static_cast<double>(counts.total() - counts.missing), static_cast<double>(counts.total()));
  Json fields = encode_verdict(run, verdict);
  fields.update(encode(counts, false));
  fields.update({{"brief", true}, {"score", Json::object()}, {"ratios", Json::array()}});
  if (counts.failed > 0) fields["exit_status"] = exit_wrong;
  return fields;
}

}  // namespace minimove::driver
