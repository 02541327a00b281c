// No call blocks inside MPI. A rank that waits tells the Coordinator that it is alive, and listens for the
// end of the step.
#ifdef MINIMOVE_HAVE_MPI

#include "bench/ranks/mpi_channel.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <atomic>
#include <future>
#include <thread>

#include "bench/device/device.hpp"
#include "common/model/system.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

constexpr int64_t most_message_bytes = 1 << 30;  // MPI counts in an int.
constexpr int tags = 1 << 15;                    // The fewest that an MPI may have.
constexpr double spinning_seconds = 50e-6, listening_seconds = 2e-3, long_wait_seconds = 0.2;

/// The requests of one parcel.
struct Requests {
  std::vector<MPI_Request> all;
  std::shared_ptr<const void> owner;

  bool test() {
    int done = 0;
    MPI_Testall(static_cast<int>(all.size()), all.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) all.clear();
    return done != 0;
  }
};

class MpiTeam : public Team {
 public:
  MpiTeam(size_t own, Names all_hosts, MpiChannel& channel)
      : Team(own, std::move(all_hosts)), channel_(channel) {
    MPI_Comm_dup(MPI_COMM_WORLD, &communicator_);
  }

  ~MpiTeam() override {
    stop_watching();
    MPI_Comm_free(&communicator_);
  }

  std::optional<Ending> together(const std::function<std::optional<Ending>()>& work) override {
    const Release opening = channel_.attend(Message::begin_step, {});
    if (opening.ending) return opening.ending;
    step_ = opening.step;
    since_sign_ = Stopwatch();
    try {
      if (const std::optional<Ending> own = work()) channel_.tell(Message::end_step, pack(*own));
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): the meeting says why.
    }
    stop_watching();
    const Release closing = channel_.attend(Message::meet, {});
    if (closing.ending) clear_up();
    return closing.ending;
  }

  std::unique_ptr<Transit> send(size_t to, const Parcel& parcel) override {
    return post(MPI_Isend, to, parcel, false);
  }
  std::unique_ptr<Transit> receive(size_t from, const Parcel& parcel) override {
    return post(MPI_Irecv, from, parcel, true);
  }

  void wait(Transit& transit, Expect expect, const std::function<void()>& meanwhile) override {
    // The Coordinator names a silent rank first. These limits are for a link that has died between two live
    // ones.
    const double limit = expect == Expect::soon ? overdue() : overdue() + channel_.timeout / 4 + 1;
    WakingClock clock;
    double listened = 0;
    while (!transit.is_done()) {
      if (meanwhile) meanwhile();
      clock.tick();
      if (clock.seconds() < spinning_seconds) continue;
      // A sleep would slow a large message, which moves only while MPI is called.
      expect == Expect::late&& clock.seconds() > listening_seconds ? doze(100) : std::this_thread::yield();
      if (clock.seconds() < listened + listening_seconds) continue;
      listened = clock.seconds();
      stop_if_asked();
      if (has_ended()) throw Abandoned{};
      show_life(listened > long_wait_seconds);
      if (listened > limit)
        throw std::runtime_error(fmt::format("a message to or from {} did not arrive within {:g} s",
                                             rank_text(transit.peer), limit));
    }
    show_life(false);
  }

  void call_foreign(const std::function<void()>& call) override {
    if (!watcher_.joinable()) {
      int level = 0;
      MPI_Query_thread(&level);
      if (level < MPI_THREAD_MULTIPLE) throw Skip("this peer needs an MPI with MPI_THREAD_MULTIPLE");
      enough_ = {};
      watcher_ = std::thread([this, enough = enough_.get_future()] { watch(enough); });
    }
    show_life(false);
    ++crossings_;
    const std::shared_ptr<void> leave(nullptr, [this](void*) { ++crossings_; });
    call();
  }

 private:
  /// One that is dropped before it is done becomes an orphan.
  class MpiTransit : public Transit {
   public:
    MpiTransit(MpiTeam& team, size_t other, bool incoming)
        : Transit(other), team_(team), incoming_(incoming) {}
    ~MpiTransit() override {
      if (requests.all.empty()) return;
      const std::lock_guard<std::mutex> lock(team_.channel_.mutex);
      for (MPI_Request& request : requests.all) {
        if (incoming_ && request != MPI_REQUEST_NULL) MPI_Cancel(&request);
      }
      orphans_.push_back(std::move(requests));
    }

    bool is_done() override {
      if (requests.all.empty()) return true;
      const std::lock_guard<std::mutex> lock(team_.channel_.mutex);
      return requests.test();
    }

    Requests requests;

   private:
    MpiTeam& team_;
    bool incoming_;
  };

  int tag() const { return static_cast<int>(step_ % tags); }
  double overdue() const { return 1.25 * channel_.timeout + 1; }

  template <class Start>
  std::unique_ptr<Transit> post(Start start, size_t peer, const Parcel& parcel, bool incoming) {
    auto transit = std::make_unique<MpiTransit>(*this, peer, incoming);
    transit->requests.owner = parcel.owner;
    const std::lock_guard<std::mutex> lock(channel_.mutex);
    for (int64_t at = 0; at < parcel.bytes; at += most_message_bytes) {
      start(parcel.data + at, static_cast<int>(std::min(most_message_bytes, parcel.bytes - at)), MPI_BYTE,
            static_cast<int>(peer), tag(), communicator_, &transit->requests.all.emplace_back());
    }
    return transit;
  }

  Routes routes() override {
    if (!device::is_gpu()) return Routes::direct;
    return sees_neighbours() && takes_device_memory() ? Routes::both : Routes::staged;
  }

  /// MPI copies between the GPUs of a host by mapping one into the other's process, and may abort if the
  /// launcher has hidden it.
  bool sees_neighbours() {
    const std::string own = device::query_gpu().gpu.value().pci_address;
    Mail outgoing;
    for (size_t other = 0; other < size(); ++other) {
      if (other != rank && hosts[other] == hosts[rank]) outgoing[other] = own;
    }
    const Mail neighbours = deal(std::move(outgoing));
    Names visible = device::visible_gpus();
    std::transform(visible.begin(), visible.end(), visible.begin(),
                   [](const std::string& gpu) { return lower(gpu); });
    return std::all_of(neighbours.begin(), neighbours.end(),
                       [&](const auto& gpu) { return contains(visible, gpu.second); });
  }

  bool takes_device_memory() const {
    const bool nvidia = device::backend() == "Cuda";
    // Open MPI and MPICH have these; HPE Cray's MPI has only its variable.
    for (const char* name : {nvidia ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support",
                             nvidia ? "" : "MPIX_Query_hip_support"}) {
      if (const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name)); query != nullptr) {
        const std::lock_guard<std::mutex> lock(channel_.mutex);
        if (query() != 0) return true;
      }
    }
    const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return cray != nullptr && std::string_view(cray) == "1";
  }

  bool has_ended() {
    while (const auto notice = channel_.next_notice()) ended_step_ = std::stol(notice->text);
    return ended_step_ == step_;
  }

  /// Now and then, and whenever this rank begins or ends a long wait.
  void show_life(bool waiting) {
    const std::lock_guard<std::mutex> lock(sign_mutex_);
    if (waiting == shown_waiting_ && since_sign_.seconds() < channel_.timeout / 20) return;
    channel_.tell(waiting ? Message::waiting : Message::working, "");
    shown_waiting_ = waiting;
    since_sign_ = Stopwatch();
  }

  /// Speaks for this rank while a foreign call holds it. Such a call cannot be ended, so the rank is then
  /// given up.
  void watch(const std::future<void>& enough) {
    WakingClock clock;
    for (long seen = 0; enough.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;) {
      const long now = crossings_;
      if (std::exchange(seen, now) != now || now % 2 == 0) clock = {};
      clock.tick();
      if (clock.seconds() < long_wait_seconds) continue;
      show_life(true);
      if (clock.seconds() < overdue() && !(clock.seconds() > 1 && has_ended())) continue;
      return channel_.tell(Message::stuck,
                           fmt::format("a peer's call has not returned for {:.0f} s", clock.seconds()));
    }
  }

  void stop_watching() {
    if (!watcher_.joinable()) return;
    enough_.set_value();
    watcher_.join();
  }

  /// Takes in the step's stray messages, so that their senders can let go of them.
  void drain() {
    const std::lock_guard<std::mutex> lock(channel_.mutex);
    for (int arrived = 1; arrived != 0;) {
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, tag(), communicator_, &arrived, &status);
      if (arrived == 0) break;
      int bytes = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      const auto sink = std::make_shared<Bytes>(bytes);
      Requests& stray = orphans_.emplace_back(Requests{{MPI_REQUEST_NULL}, sink});
      MPI_Irecv(sink->data(), bytes, MPI_BYTE, status.MPI_SOURCE, tag(), communicator_, stray.all.data());
    }
    orphans_.erase(
        std::remove_if(orphans_.begin(), orphans_.end(), [](Requests& orphan) { return orphan.test(); }),
        orphans_.end());
  }

  /// Those to or from a lost rank stay orphans.
  void clear_up() {
    const auto meanwhile = [this] {
      drain();
      doze(100);
    };
    const Stopwatch watch;
    do meanwhile();
    while (!orphans_.empty() && watch.seconds() < std::min(5.0, channel_.timeout / 4));
    channel_.attend(Message::meet, meanwhile);
  }

  MpiChannel& channel_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  long step_ = 0;
  std::atomic<long> ended_step_{-1};
  // Never freed: their memory may be Kokkos's, which ends before the team does.
  static inline auto& orphans_ = *new std::vector<Requests>;

  std::mutex sign_mutex_;
  Stopwatch since_sign_;
  bool shown_waiting_ = false;

  std::atomic<long> crossings_{0};  ///< Into and out of foreign calls, so odd within one.
  std::promise<void> enough_;
  std::thread watcher_;
};

}  // namespace

std::unique_ptr<Team> make_mpi_team(size_t rank, Names hosts, MpiChannel& channel) {
  return std::make_unique<MpiTeam>(rank, std::move(hosts), channel);
}

}  // namespace minimove::driver

#endif
