// From the facts of a run and its terms to findings. docs/run-rules.md has the rules.
#pragma once

#include "judge/rules/scores.hpp"
#include "judge/rules/terms.hpp"

namespace minimove::driver {

/// What the devices of one model, or the links of one kind, are held against in a case.
struct Standard {
  std::string kind;
  size_t members;
  double median, allowance;
};

/// The rates of one case, across its ranks or its links.
struct Spread {
  size_t index, members;
  Statistics rates;
  std::vector<Standard> standards;

  double range() const { return rates.mean > 0 ? (rates.max - rates.min) / rates.mean : 0; }
};

/// A run's verdict, and the figures on which it rests.
struct Judgement {
  Verdict verdict;
  std::vector<Spread> cases, links;  ///< Of a run of several ranks.
  Terms terms;
  std::map<std::string, std::string> hosts;  ///< All that ran or should have: by key, as findings spell them.
};

/// Every command judges through this. `contract` may be null. Throws InputError for a floor that names no
/// case.
Judgement judge(const Run& run, const Contract* contract = nullptr);

/// Adds bad_reference unless a run that others are held against passes. Its deck's floors are for those
/// others.
void judge_reference(Run reference, Findings& found);

/// Among sorted values, the place of the one that their highest tenth reaches.
inline size_t top_tenth(size_t count) { return count - (count + 9) / 10; }

/// The median of sorted rates, leaving out those that are more than `allowance` below their fastest tenth. Of
/// two in the middle it is the higher.
double median_of_fast(const std::vector<double>& sorted, double allowance);

/// The devices of each host. A GPU counts once, and so do ranks whose CPUs overlap.
struct HostDevices {
  size_t first_rank, count = 0;
  std::vector<size_t> sharing;  ///< The ranks whose device another has too.
};
/// By the host's key and the part of its attempt.
std::map<std::pair<std::string, size_t>, HostDevices> devices_by_host(const Run& run, const HostKeys& keys);

/// By the host's key. A resume is no attempt of its own.
std::map<std::string, size_t> attempts_by_host(const Run& run, const HostKeys& keys);

// The rules. Each file has those on one subject.
void judge_results(const Run& run, const Terms& terms, Findings& found);
std::vector<Spread> judge_rates(const Run& run, const Terms& terms, Findings& found);
std::vector<Spread> judge_links(const Run& run, const Terms& terms, Findings& found);
void judge_hosts(const Run& run, const Terms& terms, Findings& found);
void judge_builds(const Run& run, const Terms& terms, Findings& found);
void judge_health(const Run& run, const Terms& terms, Findings& found);
void judge_attempts(const Run& run, const Terms& terms, Verdict& verdict);

}  // namespace minimove::driver
