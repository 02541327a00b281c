// Joins runs of one deck into the run of a whole machine. docs/procurement.md has the rules.
#pragma once

#include <deque>
#include <set>

#include "common/model/run.hpp"

namespace minimove::driver {

class Merger {
 public:
  /// An audited run, which may be a merged one. The order of the runs plays no part. Throws InputError.
  void add(Run run, const FileHash& file);
  /// Once, after at least one run. `repaired` are the hosts that were repaired before their latest attempt.
  Run finish(const Names& repaired = {});

 private:
  void require_same_deck(const Run& run, const std::string& file) const;
  void add_source(Run run, const std::vector<size_t>& parts);

  Run machine_;  ///< Without ranks until the end.
  std::string first_file_;
  std::deque<Run> sources_;  ///< Their `part_of` counts the machine's parts.
  std::map<std::string, size_t> part_by_hash_;
  Names last_expected_;
  std::set<std::string> expected_;
};

}  // namespace minimove::driver
