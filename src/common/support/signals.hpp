#pragma once

namespace minimove::driver {

/// Thrown to unwind a run that a signal has asked to stop.
struct Interrupted {};

/// From now on the first SIGTERM or SIGINT is only noted, so that the run can write its files.
void catch_stop_signals();

/// The signal that was noted, or 0.
int stop_signal();

inline void stop_if_asked() {
  if (stop_signal() != 0) throw Interrupted{};
}

}  // namespace minimove::driver
