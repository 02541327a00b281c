// The rules by which rank 0 keeps the ranks in step and gives up on one that is silent. It uses no
// collective operation, since one hung rank would hang them all. It knows nothing of MPI.
#pragma once

#include <functional>

#include "bench/ranks/waking_clock.hpp"
#include "bench/run/collector.hpp"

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
  notice  ///< From the Coordinator.
};

/// The answer to a rank that was given up on and has woken too late. It waits for the job to be ended.
inline constexpr const char* dismissed = "dismissed";

class Coordinator {
 public:
  using Send = std::function<void(int rank, Message kind, const std::string& text)>;

  Coordinator(Collector& collector, size_t ranks, double timeout, Send send)
      : collector_(collector), ranks_(ranks), busy_(ranks), timeout_(timeout), send_(std::move(send)) {}

  void receive(int rank, Message kind, std::string_view text);

  /// Gives up on each rank that has been busy past the time limit.
  void check_silence();

  /// Names the ranks that are still busy, when the job is being killed.
  void lose_busy_ranks(const std::string& reason);

  /// Whether every rank has closed or been given up on.
  bool finished() const { return busy_ == 0 && waiting_ == 0; }
  bool has_silent_ranks() const { return silent_ > 0; }

 private:
  enum class Phase { busy, waiting, closed, silent };
  struct Rank {
    Phase phase = Phase::busy;
    double heard_at = 0;
    bool held_up = false;  ///< By another rank, within a step.
  };

  void tick();
  void blame(int rank, const std::string& reason);
  void note_loss(int rank, const std::string& reason);
  void end_step(const Ending& ending);
  void leave_busy(int rank, Phase phase);
  void release_if_all_wait();

  Collector& collector_;
  std::vector<Rank> ranks_;
  size_t busy_, waiting_ = 0, silent_ = 0;
  bool ending_pass_ = false;
  bool at_work_ = false;  ///< Whether a rank has come to this meeting with more to do, and not as `done`.
  double timeout_;
  Send send_;
  long step_ = 0;
  bool beginning_step_ = false, in_step_ = false;
  std::optional<Ending> ending_;  ///< Of the step under way.
  std::optional<Ending> loss_;    ///< The first rank to be lost, without which no step can begin.
  WakingClock clock_;
  /// How long rank 0 itself was silent, if that was past the limit. The others may have given up on it, and
  /// only two more meetings show that they have not: the first may be made of messages from before.
  double absence_ = 0;
  int meetings_since_absence_ = 0;
};

}  // namespace minimove::driver
