// Rank 0 runs the Coordinator on a thread of its own, so that it can name a hung rank even if that is rank 0.
#ifdef MINIMOVE_HAVE_MPI

#include <link.h>
#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <iostream>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "bench/host/host.hpp"
#include "bench/ranks/coordinator.hpp"
#include "bench/ranks/link.hpp"
#include "bench/ranks/mpi_team.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

#ifdef MINIMOVE_HAVE_PETSC
constexpr int wanted_threading = MPI_THREAD_MULTIPLE;  // PETSc calls MPI without our lock.
#else
constexpr int wanted_threading = MPI_THREAD_SERIALIZED;
#endif

bool has_cray_gpu_transport() {
  const auto is_it = [](dl_phdr_info* library, size_t, void*) {
    return std::strstr(library->dlpi_name, "libmpi_gtl") != nullptr ? 1 : 0;
  };
  return dl_iterate_phdr(is_it, nullptr) != 0;
}

/// Two settings that only HPE Cray's MPI and network read.
void prepare_for_cray() {
  // Every rank writes to rank 0 unasked. With thousands of them, that fills the card's own table of
  // messages, and the job is aborted unless software may take over.
  setenv("FI_CXI_RX_MATCH_MODE", "hybrid", 0);
  // MPI_Init exits if this is set and the library for it is not linked. Messages then go through the host.
  if (std::getenv("MPICH_GPU_SUPPORT_ENABLED") != nullptr && !has_cray_gpu_transport())
    setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
}

std::string library_name() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(text, &length);
  return one_line(std::string_view(text, std::strcspn(text, ",\n")));
}

/// Ends the process, and so the job, if it lives too long. MPI_Init, MPI_Finalize and the collectives have no
/// limit of their own.
class Watch {
 public:
  Watch(double limit, const std::string& message, int status)
      : thread_(watch, done_.get_future(), limit, message, status) {}
  ~Watch() {
    done_.set_value();
    thread_.join();
  }

 private:
  static void watch(std::future<void> done, double limit, const std::string& message, int status) {
    for (WakingClock clock; clock.seconds() < limit; clock.tick()) {
      if (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready) return;
    }
    std::cerr << fmt::format("minimove: MPI has waited {:g} s {}\n", limit, message);
    std::_Exit(status);
  }

  std::promise<void> done_;
  std::thread thread_;
};

class MpiLink : public Link {
 public:
  MpiLink(const std::string& evidence, double timeout) : timeout_(timeout) {
    prepare_for_cray();
    const Watch watch = watch_start_up();
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, wanted_threading, &level);
    if (level < MPI_THREAD_SERIALIZED) throw MachineError("this MPI does not support MPI_THREAD_SERIALIZED");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    if (size_ == 1 && !evidence.empty()) {
      const std::string library = library_name();
      MPI_Finalize();
      throw MachineError(fmt::format(
          "the launcher started several ranks ({}), but MPI sees only one: the launcher does not match this "
          "build's MPI, {}; use that MPI's own mpirun, or give srun the --mpi that suits it, such as "
          "--mpi=pmix",
          one_line(evidence), library));
    }
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    int local_size = 0;
    MPI_Comm_size(node, &local_size);
    neighbours.resize(local_size);
    static_assert(std::is_trivially_copyable_v<Cpus>);
    MPI_Allgather(&host::granted_cpus(), sizeof(Cpus), MPI_BYTE, neighbours.data(), sizeof(Cpus), MPI_BYTE,
                  node);
    MPI_Comm_free(&node);
    MPI_Comm_dup(MPI_COMM_WORLD, &answers_);
    MPI_Comm_dup(MPI_COMM_WORLD, &notices_);

    constexpr int name_size = 256;
    std::string own = host::name();
    own.resize(name_size);
    std::string all(size_t{name_size} * size_, '\0');
    MPI_Allgather(own.data(), name_size, MPI_CHAR, all.data(), name_size, MPI_CHAR, MPI_COMM_WORLD);
    for (size_t at = 0; at < all.size(); at += name_size) hosts.emplace_back(&all[at]);
    team_ = make_mpi_team(rank, hosts, liaison());
  }

  ~MpiLink() override {
    if (coordinator_.joinable()) coordinator_.join();
    team_.reset();
    while (poll(notices_)) {
    }
    std::optional<Watch> watch;
    if (std::uncaught_exceptions() == 0) {  // Otherwise the other ranks are still at work.
      std::cout.flush();
      watch.emplace(std::clamp(timeout_, 10.0, 60.0),
                    "to shut down; the run itself is over, and nothing is lost", status_);
      // With MPICH 4.0 on UCX, a rank that has shut its connections no longer answers those that still have
      // to. So all start on it together, and none answers another before then.
      MPI_Barrier(answers_);
      pause(100000);
    }
    MPI_Comm_free(&notices_);
    MPI_Comm_free(&answers_);
    MPI_Finalize();
  }

  int agree(int status, const std::string& message) override {
    call_roll();
    const Watch watch = watch_start_up();
    int first = status != exit_ok ? rank : size_;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == size_) return exit_ok;
    if (first == rank)
      std::cerr << "minimove: " << (rank > 0 ? fmt::format("rank {} on {}: ", rank, host::name()) : "")
                << escaped(message) << '\n';
    MPI_Bcast(&status, 1, MPI_INT, first, MPI_COMM_WORLD);
    status_ = status;
    return status;
  }

  std::string broadcast(std::string bytes) override {
    const Watch watch = watch_start_up();
    int size = static_cast<int>(bytes.size());
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bytes.resize(size);
    MPI_Bcast(bytes.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
    return bytes;
  }

  void open(std::unique_ptr<Collector> collector) override {
    collector_ = std::move(collector);
    if (rank == 0) coordinator_ = std::thread([this] { coordinate(); });
  }

  Welcome join(const System& system) override { return unpack<Welcome>(ask(Message::join, pack(system))); }
  void meet(const std::function<void()>& load) override { attend_under_load(Message::meet, load); }
  void wait_for_all(const std::function<void()>& load) override { attend_under_load(Message::done, load); }
  Team& team() override { return *team_; }
  void submit(const Report& report) override { tell(Message::record, pack(report)); }
  bool another_pass() override { return attend(Message::end_of_pass).again; }

  int close(const std::string& failure) override {
    // Whoever sent the signal is ending the job, and rank 0 writes the files.
    if (stop_signal() != 0) {
      if (rank == 0) coordinator_.join();
      std::this_thread::sleep_for(std::chrono::seconds(rank == 0 ? 0 : 10));
      std::_Exit(128 + stop_signal());
    }
    tell(Message::close, failure);
    // A rank that gave up early has the whole rest of the run to wait.
    status_ = std::stoi(await_answer(failure.empty() ? patience() : HUGE_VAL, false));
    return status_;
  }

 private:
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

  // Nothing blocks inside MPI, so that the two threads of rank 0 can take turns and a waiting rank sleeps.
  static void pause(int microseconds) {
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
  }
  static void rest() { pause(200); }
  double patience() const { return 3 * timeout_ + 10; }
  Watch watch_start_up() const {
    return {patience(), "for some rank to start; if the machine is only slow, raise --timeout", exit_wrong};
  }

  [[noreturn]] void abort_job(int status) {
    std::cout.flush();
    const std::lock_guard<std::mutex> lock(mutex_);
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

  [[noreturn]] void give_up_on_rank_0() {
    std::cerr << one_line(fmt::format(
                     "minimove: rank 0 on {} was lost: it has stopped answering; {}. The result file has the "
                     "cases finished so far",
                     hosts[0], rank_0_progress_)) +
                     '\n';
    abort_job(exit_wrong);
  }

  /// Does not wait, since a rank that is stopped may never take the message.
  void post(Outbox& outbox, MPI_Comm channel, int to, Message kind, const std::string& text) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Sent& sent = outbox.emplace_back(Sent{text});
    MPI_Isend(sent.text.data(), static_cast<int>(sent.text.size()), MPI_CHAR, to, static_cast<int>(kind),
              channel, &sent.request);
  }

  /// Drops the messages that have gone, and says whether all have.
  bool sweep(Outbox& outbox) {
    const std::lock_guard<std::mutex> lock(mutex_);
    outbox.remove_if([](Sent& sent) {
      int done = 0;
      MPI_Test(&sent.request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
    return outbox.empty();
  }

  bool empties_in_time(Outbox& outbox) {
    for (WakingClock watch; !sweep(outbox); pause(50)) {
      watch.tick();
      if (watch.seconds() > patience()) return false;
    }
    return true;
  }

  void tell(Message kind, const std::string& text) {
    Outbox outbox;
    post(outbox, MPI_COMM_WORLD, 0, kind, text);
    if (!empties_in_time(outbox)) give_up_on_rank_0();
  }

  std::optional<Received> poll(MPI_Comm channel) {
    const std::lock_guard<std::mutex> lock(mutex_);
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, channel, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    int bytes = 0;
    MPI_Get_count(&status, MPI_CHAR, &bytes);
    Received message{status.MPI_SOURCE, static_cast<Message>(status.MPI_TAG), std::string(bytes, '\0')};
    MPI_Recv(message.text.data(), bytes, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, channel,
             MPI_STATUS_IGNORE);
    return message;
  }

  std::string await_answer(double limit, bool interruptible, const std::function<void()>& meanwhile = rest) {
    for (WakingClock watch; watch.seconds() < limit; meanwhile()) {
      watch.tick();
      if (const auto answer = poll(answers_)) {
        if (answer->text != dismissed) return answer->text;
        limit = HUGE_VAL;
      }
      if (interruptible) stop_if_asked();
    }
    give_up_on_rank_0();
  }

  std::string ask(Message kind, const std::string& text, const std::function<void()>& meanwhile = rest) {
    tell(kind, text);
    return await_answer(patience(), true, meanwhile);
  }

  /// Unlike a collective, this can name the ranks that never finish their preparations.
  void call_roll() {
    if (rank != 0) return void(ask(Message::meet, ""));
    std::set<int> absent;
    for (int other = 1; other < size_; ++other) absent.insert(other);
    for (WakingClock watch; !absent.empty() && watch.seconds() < timeout_; watch.tick()) {
      if (const auto message = poll(MPI_COMM_WORLD)) {
        absent.erase(message->source);
      } else {
        pause(200);
      }
    }
    for (const int lost : absent) {
      std::cerr << fmt::format(
          "minimove: rank {} on {} was lost: it was still starting {:g} s after rank 0 was ready\n", lost,
          one_line(hosts[lost]), timeout_);
    }
    if (!absent.empty()) abort_job(exit_wrong);
    Outbox outbox;
    for (int to = 1; to < size_; ++to) post(outbox, answers_, to, Message::answer, "");
    if (!empties_in_time(outbox)) abort_job(exit_wrong);
  }

  Liaison liaison() {
    return {mutex_, timeout_, [this](Message kind, const std::string& text) { tell(kind, text); },
            [this](Message meeting, const std::function<void()>& meanwhile) {
              return attend(meeting, meanwhile ? meanwhile : rest);
            },
            [this] {
              const std::optional<Received> message = poll(notices_);
              return message ? std::optional(unpack<Notice>(message->text)) : std::nullopt;
            }};
  }

  Release attend(Message meeting, const std::function<void()>& meanwhile = rest) {
    auto release = unpack<Release>(ask(meeting, "", meanwhile));
    if (rank != 0) rank_0_progress_ = release.rank_0_progress;
    return release;
  }

  /// A rank that left before its answer came would be a meeting ahead of the others from then on.
  void attend_under_load(Message meeting, const std::function<void()>& load) {
    std::exception_ptr error;
    const auto meanwhile = [&] {
      try {
        load && !error ? load() : rest();
      } catch (const std::exception&) {
        error = std::current_exception();
      }
    };
    while (attend(meeting, meanwhile).again && meeting == Message::done) {
    }
    if (error) std::rethrow_exception(error);
  }

  void coordinate() {
    Outbox outbox;
    const auto send = [&](int to, Message kind, const std::string& text) {
      post(outbox, kind == Message::notice ? notices_ : answers_, to, kind, text);
    };
    Coordinator coordinator(*collector_, size_, timeout_, send);
    try {
      while (!coordinator.finished() && stop_signal() == 0) {
        if (const auto message = poll(MPI_COMM_WORLD)) {
          coordinator.receive(message->source, message->kind, message->text);
        } else {
          coordinator.check_silence();
          sweep(outbox);
          pause(1000);
        }
      }
    } catch (const std::exception& error) {
      std::cerr << "minimove: " << escaped(error.what()) << '\n';
      collector_.reset();  // With its lock and its spare file.
      abort_job(dynamic_cast<const InputError*>(&error) != nullptr ? exit_bad_input : exit_cannot_run);
    }
    if (stop_signal() != 0)
      coordinator.lose_busy_ranks("the others were waiting for it when the job was killed");
    const int status = collector_->finish(stop_signal() == 0);
    if (stop_signal() != 0) std::_Exit(128 + stop_signal());
    if (coordinator.has_silent_ranks()) abort_job(status);
    for (int to = size_ - 1; to >= 0; --to) send(to, Message::answer, std::to_string(status));
    if (!empties_in_time(outbox)) abort_job(status);
  }

  int size_ = 1;
  // Apart from the ranks' messages, which the coordinator takes wholesale.
  MPI_Comm answers_ = MPI_COMM_NULL, notices_ = MPI_COMM_NULL;
  double timeout_;
  int status_ = exit_ok;  ///< The run's, once it is over.
  std::string rank_0_progress_ = "it had finished no case";
  std::mutex mutex_;
  std::unique_ptr<Collector> collector_;
  std::unique_ptr<Team> team_;
  std::thread coordinator_;
};

}  // namespace

std::unique_ptr<Link> make_mpi_link(const std::string& evidence, double timeout) {
  return std::make_unique<MpiLink>(evidence, timeout);
}

}  // namespace minimove::driver

#endif
