#include "bench/ranks/coordinator.hpp"

#include <algorithm>
#include <utility>

namespace minimove::driver {

void Coordinator::pass_time(double seconds) {
  clock_.add(seconds);
  if (seconds <= timeout_) return;
  absence_ = seconds;
  meetings_since_absence_ = 0;
}

void Coordinator::blame(int rank, const std::string& reason) {
  if (absence_ == 0) return log_.lose(rank, reason);
  log_.lose(0, fmt::format("it stood still for {:.0f} s, past the --timeout of {:g} s", absence_, timeout_));
}

void Coordinator::note_loss(int rank, const std::string& reason) {
  if (!loss_) loss_ = {static_cast<size_t>(rank), reason};
  end_step(*loss_);
}

void Coordinator::end_step(const Ending& ending) {
  if (!in_step_ || ending_) return;
  ending_ = ending;
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (ranks_[rank].phase == Phase::busy)
      send_(static_cast<int>(rank), Message::notice, std::to_string(step_));
  }
}

void Coordinator::receive(int rank, Message kind, std::string_view text) {
  const bool sign_of_life = kind == Message::working || kind == Message::waiting;
  if (ranks_[rank].phase != Phase::busy) {
    if (kind != Message::record && kind != Message::end_step && !sign_of_life)
      send_(rank, Message::answer, dismissed);
    return;
  }
  ranks_[rank].heard_at = clock_.seconds();
  if (sign_of_life) {
    ranks_[rank].held_up = kind == Message::waiting;
  } else if (kind == Message::end_step) {
    end_step(unpack<Ending>(text));
  } else if (kind == Message::stuck) {
    // A rank that was waiting for the one that ended the step is not to blame.
    if (!ending_) log_.lose(rank, std::string(text));
    leave_busy(rank, Phase::silent);
    note_loss(ending_ ? static_cast<int>(ending_->rank) : rank, ending_ ? ending_->cause : std::string(text));
    release_if_all_wait();
  } else if (kind == Message::join) {
    send_(rank, Message::answer, pack(log_.welcome(rank, unpack<System>(text))));
  } else if (kind == Message::record) {
    log_.add(rank, unpack<Report>(text));
  } else {
    if (kind == Message::close && !text.empty()) {
      log_.lose(rank, std::string(text));
      note_loss(rank, std::string(text));
    }
    beginning_step_ = beginning_step_ || kind == Message::begin_step;
    ending_pass_ = ending_pass_ || kind == Message::end_of_pass;
    at_work_ = at_work_ || kind == Message::meet;
    leave_busy(rank, kind == Message::close ? Phase::closed : Phase::waiting);
    release_if_all_wait();
  }
}

void Coordinator::leave_busy(int rank, Phase phase) {
  ranks_[rank].phase = phase;
  --busy_;
  waiting_ += phase == Phase::waiting ? 1 : 0;
  silent_ += phase == Phase::silent ? 1 : 0;
}

void Coordinator::release_if_all_wait() {
  if (busy_ > 0 || waiting_ == 0) return;
  log_.checkpoint();
  const bool again = ending_pass_ ? log_.wants_another_pass() : at_work_;
  ending_pass_ = at_work_ = false;
  if (beginning_step_) ending_ = loss_;
  in_step_ = std::exchange(beginning_step_, false) && !loss_;
  step_ += in_step_ ? 1 : 0;
  const std::string release = pack(Release{again, log_.progress_of(0), step_, std::exchange(ending_, {})});
  if (absence_ > 0 && ++meetings_since_absence_ == 2) absence_ = 0;
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (ranks_[rank].phase != Phase::waiting) continue;
    ranks_[rank] = {Phase::busy, clock_.seconds()};
    send_(static_cast<int>(rank), Message::answer, release);
  }
  busy_ = std::exchange(waiting_, 0);
}

void Coordinator::check_silence() {
  for (int rank = 0; rank < static_cast<int>(ranks_.size()); ++rank) {
    if (ranks_[rank].phase != Phase::busy || clock_.seconds() - ranks_[rank].heard_at <= timeout_) continue;
    const std::string reason = fmt::format("it hung, or took longer than the --timeout of {:g} s", timeout_);
    blame(rank, reason);
    leave_busy(rank, Phase::silent);
    note_loss(rank, reason);
  }
  release_if_all_wait();
}

void Coordinator::lose_busy_ranks(const std::string& reason) {
  if (absence_ > 0) return blame(0, reason);
  // With all of them at work the job has only run out of time, and none is to blame.
  const bool some_wait =
      waiting_ > 0 || std::any_of(ranks_.begin(), ranks_.end(), [](const Rank& r) { return r.held_up; });
  for (int rank = 0; rank < static_cast<int>(ranks_.size()) && some_wait; ++rank) {
    if (ranks_[rank].phase == Phase::busy && !ranks_[rank].held_up) log_.lose(rank, reason);
  }
}

}  // namespace minimove::driver
