// What a run comes to. All of it follows from the records, so an audit can repeat it.
#pragma once

#include <optional>

#include "common/model/types.hpp"

namespace minimove::driver {

/// A set of rules, and each way in which the run breaks them.
struct Judgement {
  bool applies = false;
  Names reasons;
  bool failed() const { return applies && !reasons.empty(); }
};

/// A tier's figure of merit, in GB/s; nothing if one of its rates is missing.
struct Score {
  Contender tier;
  std::optional<double> rate;
};

/// How many times as fast a tuned case is.
struct Ratio {
  size_t index;
  std::optional<double> over_baseline, over_peer;
  size_t peer = 0;  ///< The case of the fastest peer.
};

/// What the devices of one kind are held against in a case.
struct Norm {
  std::string kind;
  size_t ranks;
  double median, allowance;
};

/// A case's rates across the ranks that timed it.
struct Spread {
  size_t index, ranks;
  double min, mean, max, spread;
  bool within_limit;
  std::vector<size_t> slow, fast;
  std::vector<Norm> norms;  ///< Empty if only the spread is judged.
};

/// A link, or all those of a rank or a host, that fell short.
struct SlowLinks {
  enum class Of { link, rank, host } of;
  size_t rank, peer;    ///< The ends of the slowest. The first is the rank, or is on the host.
  double rate, wanted;  ///< Of that one: its GB/s, and the median of its kind or the floor.
  bool under_floor;
  size_t count = 1;
};

/// The links of one case. A Norm's `ranks` counts links here.
struct LinkSpread {
  size_t index, links = 0;
  double min = 0, median = 0, max = 0;
  double seconds = 0;  ///< Of the median link.
  std::vector<Norm> norms;
  std::vector<SlowLinks> slow;
  Names unlinked_hosts;        ///< Those of a merged run that have no link to another host.
  bool lacks_network = false;  ///< Whether no job had two hosts, though the case asks for their links.
  /// Links that only their noise keeps from being slow, that are well above their median, and that are the
  /// only one of their kind.
  std::vector<std::pair<size_t, size_t>> excused, fast, alone;
};

struct ShortHost {
  std::string host;
  size_t devices, expected;
};

/// The ranks and hosts that stand out.
struct MachineSummary {
  size_t hosts = 0;
  std::vector<size_t> slow, failed, lost, shared_devices, far_from_gpu;
  Names missing_hosts;
  std::vector<Spread> cases;
  std::vector<ShortHost> short_hosts;
  std::vector<LinkSpread> links;
};

struct Summary {
  bool complete = false;
  size_t total = 0, passed = 0, failed = 0, skipped = 0, unverified = 0, missing = 0;
  std::vector<Score> scores;
  Judgement validity, acceptance;
  Names remarks;                          ///< What a buyer should know, though it changes no verdict.
  std::optional<MachineSummary> machine;  ///< For several ranks, or a list of expected hosts.
  int exit_status = 0;
  std::vector<Ratio> ratios;
  bool brief = false;  ///< Of a run under way: only the counts, and that it is incomplete.
  Names provisos;      ///< The flags that changed the deck. With any, an acceptance is at best provisional.
  Names bad_hosts;     ///< Slow, wrong, lost, missing or short of devices; sorted.

  const char* verdict_name() const { return validity.failed() ? "INVALID" : "VALID"; }
  const char* acceptance_name() const {
    return acceptance.failed() ? "failed" : provisos.empty() ? "passed" : "provisional";
  }
};

}  // namespace minimove::driver
