// What ranks and their coordinator send each other.
#pragma once

#include "bench/device/team.hpp"
#include "common/model/result.hpp"
#include "common/model/system.hpp"

namespace minimove::driver {

enum class Message : int {
  join = 1,
  meet,
  done,
  record,
  end_of_pass,
  close,
  begin_step,  ///< A meeting. The step of a joint case that it begins lasts until the next one.
  working,
  waiting,   ///< Signs of life within a step. The second says that the rank is held up by another.
  end_step,  ///< The rank cannot finish the step.
  stuck,     ///< The rank cannot leave it.
  answer,
  notice  ///< From the Coordinator: the step of this number has ended.
};

/// The answer to a rank that was given up on and has woken too late. It waits for the job to be ended.
inline constexpr const char* dismissed = "dismissed";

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

/// For the types above, an Ending, a System or Names. Facts travel in the form that a result file gives them.
template <class Value>
std::string pack(const Value& value);
template <class Value>
Value unpack(std::string_view bytes);

}  // namespace minimove::driver
