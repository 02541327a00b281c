// Control messages over MPI. Nothing blocks inside MPI, so that the two threads of rank 0 can take turns and
// a waiting rank sleeps.
#pragma once

#include <mpi.h>
#include <list>
#include <mutex>
#include <thread>

#include "bench/ranks/mpi_session.hpp"

namespace minimove::driver {

inline void doze(int microseconds) { std::this_thread::sleep_for(std::chrono::microseconds(microseconds)); }

class MpiChannel {
 public:
  struct Received {
    int source;
    Message kind;
    std::string text;
  };
  struct Sent {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  using Outbox = std::list<Sent>;
  using Meanwhile = std::function<void()>;

  /// Every rank makes one. It must end before MPI does.
  MpiChannel(double seconds, std::string host_of_rank_0);
  ~MpiChannel();

  const double timeout;
  std::mutex mutex;  ///< Held for each call of MPI.

  /// Does not wait, since a rank that is stopped may never take the message.
  void post(Outbox& outbox, int to, Message kind, const std::string& text);
  /// Drops the messages that have gone, and says whether all have.
  bool sweep(Outbox& outbox);
  bool empties_in_time(Outbox& outbox);
  /// The next message to the coordinator, if one has come.
  std::optional<Received> next_request() { return poll(requests_); }
  std::optional<Received> next_notice() { return poll(notices_); }

  // These are a rank's side. Each ends the job if rank 0 stays silent, and dozes unless it has a `meanwhile`.
  void tell(Message kind, const std::string& text);
  std::string await_answer(double limit, bool interruptible, const Meanwhile& meanwhile = {});
  std::string ask(Message kind, const std::string& text, const Meanwhile& meanwhile = {});
  Release attend(Message meeting, const Meanwhile& meanwhile = {});

  [[noreturn]] void abort_job(int status);

 private:
  std::optional<Received> poll(MPI_Comm communicator);
  [[noreturn]] void give_up_on_rank_0();

  MPI_Comm requests_ = MPI_COMM_NULL, answers_ = MPI_COMM_NULL, notices_ = MPI_COMM_NULL;
  std::string rank_0_host_, rank_0_progress_ = "it had finished no case";
};

/// The ranks of a joint case. Every rank calls it, and the team must end before its channel.
std::unique_ptr<Team> make_mpi_team(size_t rank, Names hosts, MpiChannel& channel);

}  // namespace minimove::driver
