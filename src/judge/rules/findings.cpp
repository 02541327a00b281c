#include "judge/rules/findings.hpp"

#include <algorithm>
#include <set>

namespace minimove::driver {
namespace {

enum Severity { fail, terms, note };

struct Meaning {
  const char* name;
  Severity severity;
  const char* sentence;
};

constexpr Meaning meanings[] = {
#define MINIMOVE_CODE(code, severity, sentence) {#code, severity, sentence},
#include "judge/rules/codes.inc"
#undef MINIMOVE_CODE
};

const Meaning& meaning_of(Code code) { return meanings[static_cast<size_t>(code)]; }

}  // namespace

const char* name_of(Code code) { return meaning_of(code).name; }

std::string sentence_of(const Finding& finding) {
  return (finding.about ? one_line(finding.about->text) + " " : "") + predicate_of(finding);
}

std::string predicate_of(const Finding& finding) {
  const double value = finding.value.value_or(0);
  const double limit = finding.limit.value_or(0);
  const double standard = finding.standard.value_or(1);
  const double percent = 100 * value, limit_percent = 100 * limit, below = 100 * (1 - value / standard);
  return one_line(fmt::format(fmt::runtime(meaning_of(finding.code).sentence), fmt::arg("value", value),
                              fmt::arg("limit", limit), fmt::arg("standard", standard),
                              fmt::arg("percent", percent), fmt::arg("limit_percent", limit_percent),
                              fmt::arg("below", below), fmt::arg("detail", finding.detail)));
}

Finding& Verdict::add(Code code) {
  const Severity severity = meaning_of(code).severity;
  return findings.emplace_back(Finding{code, severity == fail || (severity == terms && binding)});
}

bool Verdict::passed() const {
  return std::none_of(findings.begin(), findings.end(), [](const Finding& f) { return f.fails; });
}

Names Verdict::bad_hosts() const {
  std::set<std::string> hosts;
  for (const Finding& finding : findings) {
    if (finding.fails && !finding.host.empty()) hosts.insert(finding.host);
  }
  return {hosts.begin(), hosts.end()};
}

void Verdict::spell_hosts(const HostKeys& keys, std::initializer_list<const Names*> lists) {
  std::map<std::string, std::string> spellings;
  for (const Names* names : lists) {
    for (const std::string& name : *names) spellings.emplace(keys.of(name), name);
  }
  for (Finding& finding : findings)
    finding.host = spellings.emplace(keys.of(finding.host), finding.host).first->second;
}

Finding& Findings::of_run(Code code, size_t index) {
  Finding& finding = verdict_.add(code);
  if (index == none) return finding;
  if (const Case& c = run_.cases[index]; !labels_[index])
    labels_[index] = std::make_shared<CaseLabel>(CaseLabel{index, c.name, run_.case_text(index), c.variant});
  finding.about = labels_[index];
  return finding;
}

Finding& Findings::of_host(Code code, size_t rank, size_t index) {
  Finding& finding = of_run(code, index);
  finding.host = run_.hosts[rank];
  finding.started = run_.start_of(rank);
  return finding;
}

Finding& Findings::of_rank(Code code, size_t rank, size_t index) {
  Finding& finding = of_host(code, rank, index);
  finding.rank = rank;
  if (const std::optional<System>& system = run_.systems[rank]) finding.device = system->device.id;
  return finding;
}

}  // namespace minimove::driver
