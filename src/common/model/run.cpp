#include "common/model/run.hpp"

#include <algorithm>
#include <utility>

#include "common/model/settings.hpp"
#include "common/model/sizing.hpp"

namespace minimove::driver {

void Run::shape(std::vector<Case> all_cases, Names rank_hosts) {
  cases = std::move(all_cases);
  hosts = std::move(rank_hosts);
  systems.resize(ranks());
  records_.resize(cases.size() * ranks());
}

const Record& Run::record(size_t index, size_t rank) const {
  static const Record absent;
  const auto& held = records_[index * ranks() + rank];
  return held ? *held : absent;
}

bool Run::complete() const { return !stopped && std::count(records_.begin(), records_.end(), nullptr) == 0; }

void Run::put(Record record) {
  auto& place = records_[record.index * ranks() + record.rank];
  place = record.present ? std::make_shared<Record>(std::move(record)) : nullptr;
}

void Run::take_records(size_t rank, Run& from, size_t its_rank, const NewRank& new_rank) {
  for (size_t index = 0; index < cases.size(); ++index) {
    auto held = std::const_pointer_cast<Record>(
        std::exchange(from.records_[index * from.ranks() + its_rank], nullptr));
    if (!held) continue;
    if (held.use_count() > 1) held = std::make_shared<Record>(*held);
    held->rank = rank;
    if (held->ended_by.value_or(replaced_rank) != replaced_rank)
      held->ended_by = new_rank(*held->ended_by).value_or(replaced_rank);
    for (LinkTime& link : std::exchange(held->links, {})) {
      const std::optional<size_t> peer = new_rank(link.peer);
      link.peer = peer.value_or(0);
      if (peer) held->links.push_back(link);
    }
    held->sort_links();
    records_[index * ranks() + rank] = std::move(held);
  }
}

const std::optional<System>& Run::system() const {
  const auto found =
      std::find_if(systems.begin(), systems.end(), [](const auto& system) { return system.has_value(); });
  return found != systems.end() ? *found : systems[0];
}

std::vector<Job> Run::jobs() const {
  std::vector<Job> found(std::max<size_t>(1, parts.size()));
  Names first_hosts(found.size());
  for (const Run* run : {this, earlier.get()}) {
    for (size_t rank = 0; run != nullptr && rank < run->ranks(); ++rank) {
      const size_t job = run->job_of(rank);
      if (found[job].ranks++ == 0) first_hosts[job] = run->hosts[rank];
      if (run->hosts[rank] != first_hosts[job]) found[job].spans_hosts = true;
    }
  }
  return found;
}

size_t Run::sharers(size_t index, size_t rank) const {
  if (!cases[index].distributed) return 1;
  const std::optional<Share>& share = record(index, rank).share;
  return parts.empty() ? ranks() : share ? share->ranks : 0;
}

size_t Run::most_sharers(size_t index) const {
  if (!cases[index].distributed) return 1;
  if (parts.empty()) return ranks();
  size_t most = 0;
  for (size_t rank = 0; rank < ranks(); ++rank) most = std::max(most, sharers(index, rank));
  if (most > 0) return most;
  for (const Job& job : jobs()) most = std::max(most, job.ranks);
  return most;
}

Case Run::resolved_case(size_t index, size_t rank) const {
  const Case& c = cases[index];
  const size_t team = sharers(index, rank);
  if (c.distributed && team == 0) return c;
  try {
    return c.skip.empty() ? resolve_size(c, systems[rank].value().device, team) : c;
  } catch (const Skip&) {
    return c;
  }
}

std::string Run::rank_text(size_t rank) const {
  return one_line(fmt::format("rank {} on {}{}", rank, hosts[rank],
                              systems[rank] ? " (" + systems[rank]->device.id + ")" : ""));
}

std::string Run::case_text(size_t index) const {
  const Case& c = cases[index];
  const size_t team = most_sharers(index);
  const std::string details = describe(c) + (team > 1 ? fmt::format(", on {} ranks", team) : "");
  return fmt::format("{} ({}, {}{}{})", one_line(c.name), name_of(c.precision), name_of(c.variant),
                     details.empty() ? "" : ", ", details);
}

}  // namespace minimove::driver
