// MPI's own collectives cannot be called off, so these are made of messages that can.
#include "bench/device/team.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace minimove::driver {
namespace {

Parcel text_parcel(const std::shared_ptr<std::string>& bytes) {
  return {reinterpret_cast<std::byte*>(bytes->data()), static_cast<int64_t>(bytes->size()), bytes};
}

/// For a message whose size is known.
std::string trade_exactly(Team& team, size_t to, size_t from, std::string bytes, size_t coming) {
  const auto in = std::make_shared<std::string>(coming, '\0');
  const auto arrival = team.receive(from, text_parcel(in));
  const auto departure = team.send(to, text_parcel(std::make_shared<std::string>(std::move(bytes))));
  team.wait(*arrival, Team::Expect::late, {});
  team.wait(*departure, Team::Expect::late, {});
  return std::move(*in);
}

template <class T>
T trade_value(Team& team, size_t to, size_t from, T value) {
  std::string bytes;
  append_value(bytes, value);
  bytes = trade_exactly(team, to, from, std::move(bytes), sizeof value);
  std::string_view unread = bytes;
  return take_value<T>(unread);
}

void append_text(std::string& bytes, const std::string& text) {
  append_value(bytes, text.size());
  bytes += text;
}

std::string take_text(std::string_view& bytes) {
  const auto size = take_value<size_t>(bytes);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(size);
  return text;
}

struct Letter {
  size_t from, to;
  std::string text;
};

}  // namespace

Parcel allocate_parcel(device::Space space, int64_t bytes) {
  const std::shared_ptr<std::byte> memory = device::allocate(space, "messages", bytes);
  return {memory.get(), bytes, memory};
}

std::string Team::rank_text(size_t which) const {
  return one_line(fmt::format("rank {} on {}", which, hosts[which]));
}

std::unique_ptr<Transit> Team::send(size_t, const Parcel&) {
  throw std::logic_error("there is no rank to send to");
}

std::unique_ptr<Transit> Team::receive(size_t, const Parcel&) {
  throw std::logic_error("there is no rank to hear from");
}

void Team::wait(const Transits& transits, const std::function<void()>& meanwhile) {
  for (const auto& transit : transits) wait(*transit, Expect::soon, meanwhile);
}

bool Team::goes_direct(MpiRoute route, const std::function<double(bool)>& seconds_by) {
  if (route != MpiRoute::automatic) return route == MpiRoute::direct;
  const auto usable = static_cast<Routes>(largest(static_cast<double>(routes())));
  if (usable != Routes::both) return usable == Routes::direct;
  // Links are compared only within a route, so noise must not decide between two that are alike.
  constexpr double margin = 1.1;
  const double direct = largest(seconds_by(true));
  return direct <= margin * largest(seconds_by(false));
}

std::string Team::trade(size_t to, size_t from, std::string bytes) {
  const size_t coming = trade_value(*this, to, from, bytes.size());
  return trade_exactly(*this, to, from, std::move(bytes), coming);
}

double Team::largest(double value) {
  for (size_t step = 1; step < size(); step *= 2)
    value =
        std::max(value, trade_value(*this, (rank + step) % size(), (rank + size() - step) % size(), value));
  return value;
}

Names Team::gather(std::string bytes) {
  Names all{std::move(bytes)};  // Of this rank and those after it, round the ring.
  for (size_t step = 1; step < size(); step *= 2) {
    std::string passed;
    for (size_t i = 0; i < std::min(step, size() - step); ++i) append_text(passed, all[i]);
    passed = trade((rank + size() - step) % size(), (rank + step) % size(), std::move(passed));
    for (std::string_view unread = passed; !unread.empty();) all.push_back(take_text(unread));
  }
  std::rotate(all.begin(), all.end() - static_cast<long>(rank), all.end());
  return all;
}

double Team::mean(double value) {
  std::string bytes;
  append_value(bytes, value);
  double sum = 0;
  for (std::string_view each : gather(bytes)) sum += take_value<double>(each);
  return sum / static_cast<double>(size());
}

/// At each step a letter moves on by that many ranks, if that bit of its distance is set.
Team::Mail Team::deal(Mail outgoing) {
  std::vector<Letter> held;
  for (auto& letter : outgoing) held.push_back({rank, letter.first, std::move(letter.second)});
  for (size_t step = 1; step < size(); step *= 2) {
    std::string passed;
    for (Letter& letter : std::exchange(held, {})) {
      if (((letter.to + size() - rank) % size() & step) == 0) {
        held.push_back(std::move(letter));
        continue;
      }
      append_value(passed, letter.from);
      append_value(passed, letter.to);
      append_text(passed, letter.text);
    }
    passed = trade((rank + step) % size(), (rank + size() - step) % size(), std::move(passed));
    for (std::string_view unread = passed; !unread.empty();)
      held.push_back({take_value<size_t>(unread), take_value<size_t>(unread), take_text(unread)});
  }
  Mail incoming;
  for (Letter& letter : held) incoming[letter.from] = std::move(letter.text);
  return incoming;
}

}  // namespace minimove::driver
