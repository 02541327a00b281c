// The ranks of a joint case, as its kernel sees them. Nothing here waits without a limit.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "bench/device/array.hpp"

namespace minimove::driver {

/// Why the ranks did not finish a step together.
struct Ending {
  size_t rank = 0;
  std::string cause;
  bool is_fault = true;  ///< False where every rank would have skipped.
};

/// Another rank has ended the step. It is no std::exception, so that only Team::together catches it.
struct Abandoned {};

/// Memory that is sent or received. `owner` keeps it alive for a message that outlasts an abandoned step.
struct Parcel {
  std::byte* data;
  int64_t bytes;
  std::shared_ptr<const void> owner;

  Parcel part(int64_t offset, int64_t count) const { return {data + offset, count, owner}; }
  Parcel from(int64_t offset) const { return part(offset, bytes - offset); }
};

inline Parcel parcel_of(const Array& array) { return {array.data(), array.bytes(), array.owner()}; }
Parcel allocate_parcel(device::Space space, int64_t bytes);

/// A copy in device memory.
template <class T>
Parcel uploaded(const char* label, const std::vector<T>& values) {
  const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
  const auto memory = device::allocate(device::Space::device, label, bytes);
  device::upload(memory.get(), values.data(), bytes);
  return {memory.get(), bytes, memory};
}

/// What a record calls the way that its messages took.
inline const char* route_name(bool direct) { return direct ? "direct to MPI" : "staged in pinned memory"; }

/// A message under way.
class Transit {
 public:
  explicit Transit(size_t other) : peer(other) {}
  virtual ~Transit() = default;
  virtual bool is_done() = 0;

  const size_t peer;
};

using Transits = std::vector<std::unique_ptr<Transit>>;

/// As it stands, a team of one.
class Team {
 public:
  Team(size_t own, Names all_hosts) : rank(own), hosts(std::move(all_hosts)) {}
  virtual ~Team() = default;

  const size_t rank;
  const Names hosts;  ///< Of every rank.
  size_t size() const { return hosts.size(); }
  std::string rank_text(size_t which) const;

  /// Every rank calls this. `work` returns an Ending if this rank cannot go on, and then the others' waits
  /// throw Abandoned. All return the first Ending, or nothing. Messages may pass only inside `work`.
  virtual std::optional<Ending> together(const std::function<std::optional<Ending>()>& work) {
    return work();
  }

  // Messages from one rank to another arrive in order.
  virtual std::unique_ptr<Transit> send(size_t to, const Parcel& parcel);
  virtual std::unique_ptr<Transit> receive(size_t from, const Parcel& parcel);

  /// Whether the other rank is about to do its part, or may first have work of its own to finish.
  enum class Expect { soon, late };

  /// Calls `meanwhile` again and again, if there is one. Throws if the message is overdue.
  virtual void wait(Transit& /*transit*/, Expect /*expect*/, const std::function<void()>& /*meanwhile*/) {}
  void wait(const Transits& transits, const std::function<void()>& meanwhile = {});

  /// Runs another library's code, which may block in MPI.
  virtual void call_foreign(const std::function<void()>& call) { call(); }

  /// Whether a case's messages go to MPI in device memory. Every rank calls it. Where both routes work,
  /// seconds_by(direct) times each on this rank.
  bool goes_direct(MpiRoute route, const std::function<double(bool)>& seconds_by);

  /// Sends to one rank, and receives from one.
  std::string trade(size_t to, size_t from, std::string bytes);

  // Every rank calls these. Each takes as many steps as the logarithm of the ranks.

  double largest(double value);
  void meet() { largest(0); }

  /// What each rank gave, by rank.
  Names gather(std::string bytes);
  double mean(double value);

  /// From what this rank has for some others, to what others have for it.
  using Mail = std::map<size_t, std::string>;
  Mail deal(Mail outgoing);

 protected:
  enum class Routes { direct, both, staged };
  /// Those that are worth trying on this rank. Every rank calls it.
  virtual Routes routes() { return Routes::direct; }
};

// Plain values travel as their bytes, since every rank runs the same program.

template <class T>
void append_value(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Takes one from the front.
template <class T>
T take_value(std::string_view& bytes) {
  T value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

}  // namespace minimove::driver
