#pragma once

#include <algorithm>
#include <utility>

#include "common/support/clock.hpp"

namespace minimove::driver {

/// Counts only the time for which its thread was there to listen. A process that was itself stopped must not
/// take that for the silence of another.
class WakingClock {
 public:
  /// Call one of these many times a second. The first measures the time since the call before.
  void tick() { add(std::exchange(since_tick_, Stopwatch()).seconds()); }
  void add(double gap) { seconds_ += std::min(gap, 0.25); }

  double seconds() const { return seconds_; }

 private:
  Stopwatch since_tick_;
  double seconds_ = 0;
};

}  // namespace minimove::driver
