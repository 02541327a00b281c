#include "driver/run/coordinator.hpp"

#include <utility>

namespace minimove::driver {

void Coordinator::tick() {
  const double gap = clock_.tick();
  if (gap <= timeout_) return;
  absence_ = gap;
  meetings_since_absence_ = 0;
}

void Coordinator::blame(int rank, const std::string& reason) {
  if (absence_ == 0) return collector_.lose(rank, reason);
  collector_.lose(
      0, fmt::format("it stood still for {:.0f} s, past the --timeout of {:g} s", absence_, timeout_));
}

void Coordinator::receive(int rank, Message kind, std::string_view text) {
  tick();
  if (ranks_[rank].phase != Phase::busy) {
    if (kind != Message::record) answer_(rank, dismissed);
    return;
  }
  ranks_[rank].heard_at = clock_.seconds();
  if (kind == Message::join) {
    answer_(rank, pack(collector_.welcome(rank, unpack<System>(text))));
  } else if (kind == Message::record) {
    collector_.add(rank, unpack<Report>(text));
  } else {
    if (kind == Message::close && !text.empty()) collector_.lose(rank, std::string(text));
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
  collector_.checkpoint();
  const bool again = ending_pass_ ? collector_.wants_another_pass() : at_work_;
  ending_pass_ = at_work_ = false;
  const std::string release = pack(Release{again, collector_.progress_of(0)});
  if (absence_ > 0 && ++meetings_since_absence_ == 2) absence_ = 0;
  for (size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (ranks_[rank].phase != Phase::waiting) continue;
    ranks_[rank] = {Phase::busy, clock_.seconds()};
    answer_(static_cast<int>(rank), release);
  }
  busy_ = std::exchange(waiting_, 0);
}

void Coordinator::check_silence() {
  tick();
  for (int rank = 0; rank < static_cast<int>(ranks_.size()); ++rank) {
    if (ranks_[rank].phase != Phase::busy || clock_.seconds() - ranks_[rank].heard_at <= timeout_) continue;
    blame(rank, fmt::format("it hung, or took longer than the --timeout of {:g} s", timeout_));
    leave_busy(rank, Phase::silent);
  }
  release_if_all_wait();
}

void Coordinator::lose_busy_ranks(const std::string& reason) {
  tick();
  if (absence_ > 0) return blame(0, reason);
  // With all of them at work the job has only run out of time, and none is to blame.
  for (int rank = 0; rank < static_cast<int>(ranks_.size()) && waiting_ > 0; ++rank) {
    if (ranks_[rank].phase == Phase::busy) collector_.lose(rank, reason);
  }
}

}  // namespace minimove::driver
