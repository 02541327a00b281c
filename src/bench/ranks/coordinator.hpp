// The rules by which rank 0 keeps the ranks in step and gives up on one that is silent. It uses no
// collective operation, since one hung rank would hang them all. It knows nothing of MPI, and reads no clock.
#pragma once

#include <functional>

#include "bench/ranks/messages.hpp"
#include "bench/ranks/waking_clock.hpp"

namespace minimove::driver {

/// Where the coordinator puts what the ranks tell it.
class RunLog {
 public:
  virtual ~RunLog() = default;
  /// Throws InputError if this rank cannot go on with the run that is resumed.
  virtual Welcome welcome(int rank, const System& system) = 0;
  virtual void add(int rank, const Report& report) = 0;
  virtual void lose(int rank, const std::string& reason) = 0;
  /// "the last case that it finished was ...".
  virtual std::string progress_of(int rank) const = 0;
  /// Writes the result file, marked incomplete, if it is behind. Throws MachineError.
  virtual void checkpoint() = 0;
  virtual bool wants_another_pass() = 0;
  /// Prints the summary, writes every file, and returns the exit status.
  virtual int finish(bool reached_the_end) = 0;
};

class Coordinator {
 public:
  using Send = std::function<void(int rank, Message kind, const std::string& text)>;

  Coordinator(RunLog& log, size_t ranks, double timeout, Send send)
      : log_(log), ranks_(ranks), busy_(ranks), timeout_(timeout), send_(std::move(send)) {}

  /// Call it many times a second, with the real time since the call before.
  void pass_time(double seconds);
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

  void blame(int rank, const std::string& reason);
  void note_loss(int rank, const std::string& reason);
  void end_step(const Ending& ending);
  void leave_busy(int rank, Phase phase);
  void release_if_all_wait();

  RunLog& log_;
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
