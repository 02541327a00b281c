// Joins runs of one deck into the run of a whole machine. docs/fleet.md has the rules.
#pragma once

#include <deque>
#include <set>

#include "common/model/run.hpp"
#include "judge/rules/host_numbers.hpp"

namespace minimove::driver {

class Merger {
 public:
  /// An audited run, which may be a merged one. It replaces its hosts. Throws InputError.
  void add(Run run, const FileHash& file);

  /// Once, after at least one run.
  Run finish();

 private:
  /// The ranks of one host in one part.
  struct Attempt {
    size_t part;
    Run* source;
    std::vector<size_t> ranks;
  };

  void require_same_terms(const Run& run, const std::string& file) const;
  void add_terms(const Run& run);
  void add_attempts(Run run, const std::vector<size_t>& parts);
  static void gather(const std::vector<Attempt>& attempts, Run& run);

  Run machine_;  ///< Without ranks until the end.
  std::string first_file_;
  std::deque<Run> sources_;
  std::map<std::string, size_t> part_by_hash_;
  HostNumbers hosts_;
  std::vector<std::vector<Attempt>> attempts_;  ///< By host. The last counts.
  Names last_expected_;
  std::set<std::string> expected_;
};

/// What a buyer should know of a merged run; nothing for another.
Names remarks_on_merge(const Run& run);

}  // namespace minimove::driver
