#include "judge/rules/verdict.hpp"

#include <algorithm>
#include <utility>

namespace minimove::driver {
namespace {

bool has_terms(const Run& run) {
  return run.deck.scored || run.deck.floored || !run.expected_hosts.empty() || !run.parts.empty() ||
         std::any_of(run.cases.begin(), run.cases.end(),
                     [](const Case& c) { return c.weight > 0 || c.floor > 0; });
}

}  // namespace

Judgement judge(const Run& run, const Contract* contract) {
  Judgement judgement{{contract != nullptr || has_terms(run)}};
  Terms& terms = judgement.terms = {
      contract, contract != nullptr && !contract->hosts.empty() ? contract->hosts : run.expected_hosts};
  terms.keys.add(terms.hosts);
  terms.keys.add(run.hosts);
  if (run.earlier) terms.keys.add(run.earlier->hosts);

  for (const Names* names : {&std::as_const(terms.hosts), &run.hosts}) {
    for (const std::string& name : *names) judgement.hosts.emplace(terms.keys.of(name), name);
  }
  Findings found(judgement.verdict, run);
  if (contract != nullptr) {
    terms.cases = limits_under(*contract, run, found);
  } else {
    std::transform(run.cases.begin(), run.cases.end(), std::back_inserter(terms.cases), limits_of);
  }

  judge_results(run, terms, found);
  judge_attempts(run, terms, judgement.verdict);
  judge_hosts(run, terms, found);
  judge_builds(run, terms, found);
  judgement.cases = judge_rates(run, terms, found);
  judgement.links = judge_links(run, terms, found);
  judge_health(run, terms, found);
  judgement.verdict.spell_hosts(terms.keys, {&terms.hosts, &run.hosts});
  return judgement;
}

void judge_reference(Run reference, Findings& found) {
  for (Case& c : reference.cases) c.floor = 0;
  std::set<std::string> codes;
  for (const Finding& finding : judge(reference).verdict.findings) {
    if (finding.fails) codes.insert(name_of(finding.code));
  }
  if (!codes.empty()) found.of_run(Code::bad_reference).with(join({codes.begin(), codes.end()}, ", "));
}

}  // namespace minimove::driver
