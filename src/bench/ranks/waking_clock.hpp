#pragma once

#include <algorithm>

#include "common/support/clock.hpp"

namespace minimove::driver {

/// Counts only the time for which its thread was there to listen. A process that was itself stopped must not
/// take that for the silence of another.
class WakingClock {
 public:
  /// Call it many times a second. Returns the real time since the call before.
  double tick() {
    const double gap = since_tick_.seconds();
    since_tick_ = Stopwatch();
    seconds_ += std::min(gap, 0.25);
    return gap;
  }

  double seconds() const { return seconds_; }

 private:
  Stopwatch since_tick_;
  double seconds_ = 0;
};

}  // namespace minimove::driver
