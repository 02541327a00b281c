#include "judge/rules/findings.hpp"

#include <algorithm>
#include <set>

namespace minimove::driver {
namespace {

/// `terms` fails a run that is held to terms, and is a note in any other. A contract also makes failures of
/// ecc_off and modified_build, unless it allows them.
enum Severity { fail, terms, note };

struct Meaning {
  Code code;
  const char* name;
  Severity severity;
  const char* sentence;  ///< It follows the case, if the finding has one.
};

#define MINIMOVE_CODE(code) Code::code, #code
constexpr Meaning meanings[] = {
    {MINIMOVE_CODE(edited), fail, "the file was edited or damaged: {detail}"},
    {MINIMOVE_CODE(wrong_result), fail, "failed: {detail}"},
    {MINIMOVE_CODE(incomplete), fail,
     "the run is incomplete: {value:.0f} of its {limit:.0f} results are there"},
    {MINIMOVE_CODE(unfinished), fail, "a rank has no result of {value:.0f} of the cases that others ran"},
    {MINIMOVE_CODE(lost), fail, "a rank was lost: {detail}"},
    {MINIMOVE_CODE(skipped), fail, "was skipped where it should run: {detail}"},
    {MINIMOVE_CODE(cut_short), fail, "was ended by the fault of one rank, so run all of its ranks again"},
    {MINIMOVE_CODE(nothing_ran), fail, "no case ran"},
    {MINIMOVE_CODE(not_run), terms, "ran on no rank: {detail}"},
    {MINIMOVE_CODE(unverified), terms, "is unverified: {detail}"},
    {MINIMOVE_CODE(changed_deck), terms, "the deck was changed by {detail}"},
    {MINIMOVE_CODE(untimed), fail, "has a weight or a floor, but no rate that counts"},
    {MINIMOVE_CODE(no_score), fail, "no case of the baseline or the tuned tier has a weight"},
    {MINIMOVE_CODE(cache_sized), fail,
     "is cache-sized: its working set is {value:.3g} times the last-level cache, under {limit:g}"},
    {MINIMOVE_CODE(few_samples), fail,
     "has {value:.0f} samples, and {limit:.0f} are needed to show a spread"},
    {MINIMOVE_CODE(noisy), fail, "is too noisy: its spread is {percent:.3g}%, over {limit_percent:g}%"},
    {MINIMOVE_CODE(no_ceiling), fail, "has no ceiling, so its rate cannot be held against the hardware"},
    {MINIMOVE_CODE(beyond_hardware), fail,
     "is faster than the hardware allows: {value:.3g} times the ceiling"},
    {MINIMOVE_CODE(under_floor), fail, "is under its floor of {limit:.4g} GB/s, at {value:.4g}"},
    {MINIMOVE_CODE(slow), fail, "is {below:.3g}% slow: {value:.4g} GB/s, against a median of {standard:.4g}"},
    {MINIMOVE_CODE(spread), fail, "spreads by {percent:.3g}% of its mean, over {limit_percent:g}%"},
    {MINIMOVE_CODE(drift), fail, "slowed by {percent:.3g}% during the soak, over {limit_percent:.3g}%"},
    {MINIMOVE_CODE(fast), note,
     "is well above the median of {standard:.4g} GB/s, at {value:.4g}, so the other devices may all be slow"},
    {MINIMOVE_CODE(slow_link), fail, "has a slow link {detail}: {value:.4g} GB/s, under {limit:.4g}"},
    {MINIMOVE_CODE(slow_rank_links), fail,
     "is slow on most links of a rank, down to {value:.4g} GB/s, under {limit:.4g}"},
    {MINIMOVE_CODE(slow_host_links), fail,
     "is slow on most links of a host, down to {value:.4g} GB/s, under {limit:.4g}"},
    {MINIMOVE_CODE(unlinked), fail,
     "timed no link to another host; run it again in one job with other hosts"},
    {MINIMOVE_CODE(missing_host), fail, "an expected host is missing"},
    {MINIMOVE_CODE(ambiguous_host), terms, "a name could be that of several hosts"},
    {MINIMOVE_CODE(few_devices), fail, "a host has {value:.0f} of {limit:.0f} devices"},
    {MINIMOVE_CODE(other_device), fail, "the device is {detail}, which the contract does not name"},
    {MINIMOVE_CODE(mixed_devices), terms, "the device is {detail}, and not of the model that most are"},
    {MINIMOVE_CODE(duplicate_device), terms, "the same GPU is on another host too"},
    {MINIMOVE_CODE(ecc_off), note, "ECC is off"},
    {MINIMOVE_CODE(ecc_errors), note, "there were {value:.0f} {detail} ECC errors during the run"},
    {MINIMOVE_CODE(shared_device), note, "a rank shares its device"},
    {MINIMOVE_CODE(far_from_gpu), note, "a rank is far from its GPU"},
    {MINIMOVE_CODE(unusual), note, "its {detail} is {value:g}, against {standard:g}"},
    {MINIMOVE_CODE(throttled), note, "it is throttled: {detail}"},
    {MINIMOVE_CODE(loose_arithmetic), terms, "the build's arithmetic is not IEEE's: {detail}"},
    {MINIMOVE_CODE(modified_build), note, "the build was modified: its sources differ from commit {detail}"},
    {MINIMOVE_CODE(other_commit), fail, "the revision is {detail}, which is not the contract's commit"},
    {MINIMOVE_CODE(unknown_commit), note, "the build is of an unknown revision"},
    {MINIMOVE_CODE(setups_differ), note, "the runs differ in their {detail}"},
    {MINIMOVE_CODE(sizes_differ), note,
     "ran at other sizes, from {value:.4g} to {limit:.4g} bytes, since the devices differ in memory or "
     "cache"},
    {MINIMOVE_CODE(outdated), fail, "a later attempt was replaced by an earlier one; merge the file again"},
    {MINIMOVE_CODE(repaired), note, "failed before a repair: {detail}"},
    {MINIMOVE_CODE(replaced), note, "an attempt was replaced: {detail}"},
    {MINIMOVE_CODE(untested_device), note,
     "a GPU is only in an attempt that was replaced, so no verdict covers it"},
    {MINIMOVE_CODE(merged), note, "it is merged from {value:.0f} runs, which need not have run at once"},
    {MINIMOVE_CODE(resumed), note,
     "the run was resumed at {detail}, with {value:.0f} of its {limit:.0f} cases kept"},
    {MINIMOVE_CODE(verdict_changed), note,
     "the file's own summary has other findings: it was judged by another release, or edited"},
    {MINIMOVE_CODE(other_deck), fail, "the run is of another deck: {detail}"},
    {MINIMOVE_CODE(bad_reference), fail, "the reference does not pass: it has {detail}"},
    {MINIMOVE_CODE(no_reference_rate), fail,
     "has no floor to meet: the reference has no verified rate of that very case"},
    {MINIMOVE_CODE(no_soak), fail, "the contract has a max_drift, but no case was soaked"},
    {MINIMOVE_CODE(unused_floor), fail, "the contract's default floor reaches no case that was timed"},
    {MINIMOVE_CODE(no_deck), note, "the contract has neither a deck nor a reference, so any cases will do"},
    {MINIMOVE_CODE(low_floor), note, "has a floor of {limit:g} GB/s, which is under a hundredth of its rate"},
    {MINIMOVE_CODE(declined), fail, "fell by {below:.1f}%, from {standard:.4g} to {value:.4g} GB/s"},
    {MINIMOVE_CODE(maybe_declined), terms, "seems to have fallen by {below:.1f}%, but is too noisy to tell"},
    {MINIMOVE_CODE(vanished), fail, "a device has vanished: {detail}"},
    {MINIMOVE_CODE(exchanged), note, "a device was replaced: {detail}"},
    {MINIMOVE_CODE(not_followed), note, "no device is in two runs, so none is held against itself"},
    {MINIMOVE_CODE(lone_device), note, "one device ran alone, with no others to compete for its host"},
    {MINIMOVE_CODE(one_memory), note, "its GPU shares the host's memory, so its transfers cross no link"},
    {MINIMOVE_CODE(narrow_factor), note, "the factor {detail} is for the case of that name alone"},
};

const Meaning& meaning_of(Code code) {
  return *std::find_if(std::begin(meanings), std::end(meanings),
                       [&](const Meaning& m) { return m.code == code; });
}

}  // namespace

const char* name_of(Code code) { return meaning_of(code).name; }

std::string sentence_of(const Finding& finding) {
  const double value = finding.value.value_or(0);
  const double limit = finding.limit.value_or(0);
  const double standard = finding.standard.value_or(1);
  const double percent = 100 * value, limit_percent = 100 * limit, below = 100 * (1 - value / standard);
  return one_line((finding.about ? finding.about->text + " " : "") +
                  fmt::format(fmt::runtime(meaning_of(finding.code).sentence), fmt::arg("value", value),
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
