#pragma once

namespace minimove {

/// A short name for a Method.
enum class Variant {
  baseline,  ///< The plainest correct parallel_for.
  tuned,     ///< The fastest path for the back end.
  gpu32,     ///< The GPU algorithm at 32 lanes. A host back end steps through the lanes.
  gpu64,     ///< The same at 64 lanes.
};

struct TuningInfo {
  const char* architecture;
  bool measured;  ///< False: the values are reasoned from the architecture, and have never been timed.
};

/// The row of the launch table that this build's own device takes.
TuningInfo tuning_in_use();

}  // namespace minimove
