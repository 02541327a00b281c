#ifdef MINIMOVE_HAVE_MPI
#include "bench/ranks/mpi_channel.hpp"

#include <cmath>
#include <iostream>

#include "common/support/signals.hpp"

namespace minimove::driver {

MpiChannel::MpiChannel(double seconds, std::string host_of_rank_0)
    : timeout(seconds), rank_0_host_(std::move(host_of_rank_0)) {
  const Watchdog watchdog = watch_start_up(timeout);
  for (MPI_Comm* communicator : {&requests_, &answers_, &notices_})
    MPI_Comm_dup(MPI_COMM_WORLD, communicator);
}

MpiChannel::~MpiChannel() {
  while (next_notice()) {
  }
  for (MPI_Comm* communicator : {&requests_, &answers_, &notices_}) MPI_Comm_free(communicator);
}

void MpiChannel::abort_job(int status) {
  std::cout.flush();
  const std::lock_guard<std::mutex> lock(mutex);
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void MpiChannel::give_up_on_rank_0() {
  std::cerr << one_line(fmt::format(
                   "minimove: rank 0 on {} was lost: it has stopped answering; {}. The result file has the "
                   "cases finished so far",
                   rank_0_host_, rank_0_progress_)) +
                   '\n';
  abort_job(exit_wrong);
}

void MpiChannel::post(Outbox& outbox, int to, Message kind, const std::string& text) {
  const std::lock_guard<std::mutex> lock(mutex);
  Sent& sent = outbox.emplace_back(Sent{text});
  MPI_Isend(sent.text.data(), static_cast<int>(sent.text.size()), MPI_CHAR, to, static_cast<int>(kind),
            kind == Message::answer   ? answers_
            : kind == Message::notice ? notices_
                                      : requests_,
            &sent.request);
}

bool MpiChannel::sweep(Outbox& outbox) {
  const std::lock_guard<std::mutex> lock(mutex);
  outbox.remove_if([](Sent& sent) {
    int done = 0;
    MPI_Test(&sent.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
  return outbox.empty();
}

bool MpiChannel::empties_in_time(Outbox& outbox) {
  for (WakingClock watch; !sweep(outbox); doze(50)) {
    watch.tick();
    if (watch.seconds() > patience_for(timeout)) return false;
  }
  return true;
}

void MpiChannel::tell(Message kind, const std::string& text) {
  Outbox outbox;
  post(outbox, 0, kind, text);
  if (!empties_in_time(outbox)) give_up_on_rank_0();
}

std::optional<MpiChannel::Received> MpiChannel::poll(MPI_Comm communicator) {
  const std::lock_guard<std::mutex> lock(mutex);
  int arrived = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator, &arrived, &status);
  if (arrived == 0) return std::nullopt;
  int bytes = 0;
  MPI_Get_count(&status, MPI_CHAR, &bytes);
  Received message{status.MPI_SOURCE, static_cast<Message>(status.MPI_TAG), std::string(bytes, '\0')};
  MPI_Recv(message.text.data(), bytes, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, communicator,
           MPI_STATUS_IGNORE);
  return message;
}

std::string MpiChannel::await_answer(double limit, bool interruptible, const Meanwhile& meanwhile) {
  for (WakingClock watch; watch.seconds() < limit; meanwhile ? meanwhile() : doze(200)) {
    watch.tick();
    if (const auto answer = poll(answers_)) {
      if (answer->text != dismissed) return answer->text;
      limit = HUGE_VAL;
    }
    if (interruptible) stop_if_asked();
  }
  give_up_on_rank_0();
}

std::string MpiChannel::ask(Message kind, const std::string& text, const Meanwhile& meanwhile) {
  tell(kind, text);
  return await_answer(patience_for(timeout), true, meanwhile);
}

Release MpiChannel::attend(Message meeting, const Meanwhile& meanwhile) {
  auto release = unpack<Release>(ask(meeting, "", meanwhile));
  rank_0_progress_ = release.rank_0_progress;
  return release;
}

}  // namespace minimove::driver
#endif
