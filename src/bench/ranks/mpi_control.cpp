// Rank 0 runs the Coordinator on a thread of its own, so that it can name a hung rank even if that is rank 0.
#ifdef MINIMOVE_HAVE_MPI
#include <cmath>
#include <iostream>
#include <set>

#include "bench/ranks/mpi_channel.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

class MpiControl : public Control {
 public:
  MpiControl(const std::string& evidence, double timeout)
      : session_(evidence, timeout, *this), channel_(timeout, hosts[0]) {
    const Watchdog watchdog = watch_start_up(timeout);
    team_ = make_mpi_team(rank, hosts, channel_);
  }
  ~MpiControl() override {
    if (coordinator_.joinable()) coordinator_.join();
  }

  int agree(int status, const std::string& message) override {
    call_roll();
    const Watchdog watchdog = watch_start_up(channel_.timeout);
    int first = status != exit_ok ? rank : size();
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == size()) return exit_ok;
    if (first == rank)
      std::cerr << "minimove: " << (rank > 0 ? fmt::format("rank {} on {}: ", rank, host::name()) : "")
                << escaped(message) << '\n';
    MPI_Bcast(&status, 1, MPI_INT, first, MPI_COMM_WORLD);
    session_.status = status;
    return status;
  }

  std::string broadcast(std::string bytes) override {
    const Watchdog watchdog = watch_start_up(channel_.timeout);
    int count = static_cast<int>(bytes.size());
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bytes.resize(count);
    MPI_Bcast(bytes.data(), count, MPI_CHAR, 0, MPI_COMM_WORLD);
    return bytes;
  }

  void open(std::unique_ptr<RunLog> log) override {
    log_ = std::move(log);
    if (rank == 0) coordinator_ = std::thread([this] { coordinate(); });
  }

  Welcome join(const System& system) override {
    return unpack<Welcome>(channel_.ask(Message::join, pack(system)));
  }
  void meet(const std::function<void()>& load) override { attend_under_load(Message::meet, load); }
  void wait_for_all(const std::function<void()>& load) override { attend_under_load(Message::done, load); }
  Team& team() override { return *team_; }
  void submit(const Report& report) override { channel_.tell(Message::record, pack(report)); }
  bool another_pass() override { return channel_.attend(Message::end_of_pass).again; }

  int close(const std::string& failure) override {
    // Whoever sent the signal is ending the job, and rank 0 writes the files.
    if (stop_signal() != 0) {
      if (rank == 0) coordinator_.join();
      std::this_thread::sleep_for(std::chrono::seconds(rank == 0 ? 0 : 10));
      std::_Exit(128 + stop_signal());
    }
    channel_.tell(Message::close, failure);
    // A rank that gave up early has the whole rest of the run to wait.
    session_.status =
        std::stoi(channel_.await_answer(failure.empty() ? patience_for(channel_.timeout) : HUGE_VAL, false));
    return session_.status;
  }

 private:
  int size() const { return static_cast<int>(hosts.size()); }

  /// Unlike a collective, this can name the ranks that never finish their preparations.
  void call_roll() {
    if (rank != 0) return void(channel_.ask(Message::meet, ""));
    std::set<int> absent;
    for (int other = 1; other < size(); ++other) absent.insert(other);
    for (WakingClock watch; !absent.empty() && watch.seconds() < channel_.timeout; watch.tick()) {
      if (const auto message = channel_.next_request()) {
        absent.erase(message->source);
      } else {
        doze(200);
      }
    }
    for (const int lost : absent) {
      std::cerr << fmt::format(
          "minimove: rank {} on {} was lost: it was still starting {:g} s after rank 0 was ready\n", lost,
          one_line(hosts[lost]), channel_.timeout);
    }
    if (!absent.empty()) channel_.abort_job(exit_wrong);
    MpiChannel::Outbox outbox;
    for (int to = 1; to < size(); ++to) channel_.post(outbox, to, Message::answer, "");
    if (!channel_.empties_in_time(outbox)) channel_.abort_job(exit_wrong);
  }

  /// A rank that left before its answer came would be a meeting ahead of the others from then on.
  void attend_under_load(Message meeting, const std::function<void()>& load) {
    std::exception_ptr error;
    const auto meanwhile = [&] {
      try {
        load && !error ? load() : doze(200);
      } catch (const std::exception&) {
        error = std::current_exception();
      }
    };
    while (channel_.attend(meeting, meanwhile).again && meeting == Message::done) {
    }
    if (error) std::rethrow_exception(error);
  }

  void coordinate() {
    host::step_aside();  // Or its work would fall in rank 0's samples.
    MpiChannel::Outbox outbox;
    const auto send = [&](int to, Message kind, const std::string& text) {
      channel_.post(outbox, to, kind, text);
    };
    Coordinator coordinator(*log_, size(), channel_.timeout, send);
    Stopwatch watch;
    const auto pass_time = [&] { coordinator.pass_time(std::exchange(watch, Stopwatch()).seconds()); };
    try {
      while (!coordinator.finished() && stop_signal() == 0) {
        const auto message = channel_.next_request();
        pass_time();
        if (message) {
          coordinator.receive(message->source, message->kind, message->text);
        } else {
          coordinator.check_silence();
          channel_.sweep(outbox);
          doze(1000);
        }
      }
    } catch (const std::exception& error) {
      std::cerr << "minimove: " << escaped(error.what()) << '\n';
      log_.reset();  // With its lock and its spare file.
      channel_.abort_job(dynamic_cast<const InputError*>(&error) != nullptr ? exit_bad_input
                                                                            : exit_cannot_run);
    }
    pass_time();
    if (stop_signal() != 0)
      coordinator.lose_busy_ranks("the others were waiting for it when the job was killed");
    const int status = log_->finish(stop_signal() == 0);
    if (stop_signal() != 0) std::_Exit(128 + stop_signal());
    if (coordinator.has_silent_ranks()) channel_.abort_job(status);
    for (int to = size() - 1; to >= 0; --to) send(to, Message::answer, std::to_string(status));
    if (!channel_.empties_in_time(outbox)) channel_.abort_job(status);
  }

  MpiSession session_;
  MpiChannel channel_;
  std::unique_ptr<RunLog> log_;
  std::unique_ptr<Team> team_;
  std::thread coordinator_;
};

}  // namespace

std::unique_ptr<Control> make_mpi_control(const std::string& evidence, double timeout) {
  return std::make_unique<MpiControl>(evidence, timeout);
}

}  // namespace minimove::driver
#endif
