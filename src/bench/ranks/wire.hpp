// What ranks send each other. Every rank runs the same program, so values travel as their bytes.
#pragma once

#include "bench/device/team.hpp"
#include "common/model/result.hpp"
#include "common/model/system.hpp"

namespace minimove::driver {

/// What a rank observed of one case.
struct Report {
  size_t index = 0;
  Observed observed;
  std::optional<EccCounts> ecc_counts;  ///< The device's counters at its end.
};

/// The answer to a rank that joins the run.
struct Welcome {
  System system;             ///< The one to use: its own, or that of the run that is resumed.
  std::vector<size_t> done;  ///< The cases to leave out.
};

/// The answer to a rank that waits at a meeting.
struct Release {
  /// At the end of a pass, whether to go through the deck again; otherwise, whether some rank has more to do.
  bool again = false;
  std::string rank_0_progress;   ///< As Collector::progress_of, in case rank 0 is lost.
  long step = 0;                 ///< The number of the latest step of a joint case.
  std::optional<Ending> ending;  ///< Of the step that this meeting begins or closes.
};

/// Tells the ranks that are still in a step of a joint case that it has ended.
struct Notice {
  long step = 0;
};

/// For the types above, an Ending, a System or a Terms::List.
template <class Value>
std::string pack(Value value);

/// Throws MachineError if the bytes are too few or too many.
template <class Value>
Value unpack(std::string_view bytes);

}  // namespace minimove::driver
