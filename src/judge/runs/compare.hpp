#pragma once

#include "judge/rules/findings.hpp"

namespace minimove::driver {

/// How each case of a new run stands to the same case of a reference.
struct Comparison {
  /// A case of the whole run, or of one device that has got worse.
  struct Row {
    std::string call, subject;
    double before = 0, after = 0;  ///< GB/s, or 0 unless both runs have a rate.
  };
  struct Scores {
    Contender tier;
    double before, after;
    bool unmeasured_launch;  ///< In either run.
  };

  double tolerance = 0;
  std::vector<Row> rows;
  std::map<std::string, size_t> tally;  ///< Of the calls on whole cases.
  std::vector<Scores> scores;
  bool any_in_common = false;
  Verdict verdict;  ///< The new run's own findings, and those of the comparison.
};

/// `tolerance` is a share, such as 0.05.
Comparison compare(const Run& reference, const Run& fresh, double tolerance);

}  // namespace minimove::driver
