#pragma once

namespace minimove {

enum class Variant {
  baseline,  ///< The plainest correct parallel_for.
  tuned,     ///< The fastest path for the back end.
  gpu32,     ///< The GPU algorithm at 32 lanes. A host back end steps through the lanes.
  gpu64,     ///< The same at 64 lanes.
};

}  // namespace minimove
