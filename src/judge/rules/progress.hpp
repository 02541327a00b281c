// The brief summary of a run that is under way. Its size and its cost do not grow with the deck.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/summary_types.hpp"

namespace minimove::driver {

class Progress {
 public:
  explicit Progress(const Run& run);

  /// `before` need not be present.
  void replace(const Record& before, const Record& after);

  const Summary& summary() const { return summary_; }

 private:
  Summary summary_;
};

}  // namespace minimove::driver
