// The rules on which hosts and devices took part, whatever their rates.
#include <algorithm>
#include <sstream>

#include "judge/rules/verdict.hpp"

namespace minimove::driver {
namespace {

/// The CPUs in a list such as "0-3,8", or the one name of a GPU.
Names parts_of_device(const System& system) {
  if (system.device.gpu) return {system.device.id};
  Names cpus;
  std::istringstream list(system.cpu.binding);
  for (int first = 0, last = 0; list >> first; list.ignore()) {
    last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (int cpu = std::max(first, 0); cpu <= std::min(last, 8191); ++cpu)
      cpus.push_back(std::to_string(cpu));
  }
  return cpus;
}

std::string model_of(const Run& run, size_t rank) {
  return run.systems[rank] ? run.systems[rank]->device.name : "";
}

void judge_names(const Run& run, const Terms& terms, Findings& found) {
  std::set<std::string> present;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::string& host = run.hosts[rank];
    if (present.insert(terms.keys.of(host)).second && terms.keys.is_ambiguous(host))
      found.of_host(Code::ambiguous_host, rank);
  }
  for (const std::string& host : terms.hosts) {
    if (present.insert(terms.keys.of(host)).second) found.of_run(Code::missing_host).host = host;
  }
}

/// Unless a contract says how many, a host needs as many devices as the best tenth of those of its model, and
/// as it had in any earlier attempt. Under a contract it also needs as many as any of its ranks could see.
void judge_counts(const Run& run, const Terms& terms, Findings& found) {
  const auto hosts = devices_by_host(run, terms.keys);
  std::map<std::string, std::vector<size_t>> by_model;
  for (const auto& entry : hosts)
    by_model[model_of(run, entry.second.first_rank)].push_back(entry.second.count);
  for (auto& entry : by_model) std::sort(entry.second.begin(), entry.second.end());
  std::map<std::string, size_t> known;
  for (size_t rank = 0; terms.contract != nullptr && rank < run.ranks(); ++rank) {
    size_t& seen = known[terms.keys.of(run.hosts[rank])];
    if (const auto& system = run.systems[rank]; system && system->device.gpu)
      seen = std::max<size_t>(seen, std::max(system->device.gpu->visible, 0));
  }
  for (const auto& [attempt, host] :
       run.earlier ? devices_by_host(*run.earlier, terms.keys) : decltype(hosts)())
    known[attempt.first] = std::max(known[attempt.first], host.count);

  const size_t stated = terms.contract != nullptr ? terms.contract->devices_per_host : 0;
  for (const auto& [attempt, host] : hosts) {
    const std::vector<size_t>& counts = by_model[model_of(run, host.first_rank)];
    const size_t expected =
        stated > 0 ? stated : std::max(counts[top_tenth(counts.size())], known[attempt.first]);
    if (host.count < expected)
      found.of_host(Code::few_devices, host.first_rank)
          .at(static_cast<double>(host.count), static_cast<double>(expected));
    for (const size_t rank : host.sharing) found.of_rank(Code::shared_device, rank);
  }
}

/// Unless a contract names the models, all must be of one. The fewer fail, and in a tie all do.
void judge_models(const Run& run, const Terms& terms, Findings& found) {
  std::map<std::string, std::vector<size_t>> models;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (run.systems[rank]) models[model_of(run, rank)].push_back(rank);
  }
  const Names named = terms.contract != nullptr ? terms.contract->devices : Names();
  for (const auto& model : models) {
    const auto is_it = [&](const std::string& name) { return lower(name) == lower(trim(model.first)); };
    const auto has_as_many = [&](const auto& other) {
      return &other != &model && other.second.size() >= model.second.size();
    };
    if (named.empty() ? std::none_of(models.begin(), models.end(), has_as_many)
                      : std::any_of(named.begin(), named.end(), is_it))
      continue;
    for (const size_t rank : model.second)
      found.of_rank(named.empty() ? Code::mixed_devices : Code::other_device, rank).with(quote(model.first));
  }
}

void judge_gpus(const Run& run, const HostKeys& keys, Findings& found) {
  std::map<std::string, std::vector<size_t>> by_uuid;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    const std::optional<System>& system = run.systems[rank];
    if (!system || !system->device.gpu) continue;
    if (system->device.gpu->far_from_cpus == true) found.of_rank(Code::far_from_gpu, rank);
    if (const std::string uuid = uuid_in(system->device.id); !uuid.empty()) by_uuid[uuid].push_back(rank);
  }
  for (const auto& entry : by_uuid) {
    const std::vector<size_t>& ranks = entry.second;
    const auto is_elsewhere = [&](size_t rank) {
      return keys.of(run.hosts[rank]) != keys.of(run.hosts[ranks[0]]);
    };
    if (std::none_of(ranks.begin(), ranks.end(), is_elsewhere)) continue;
    for (const size_t rank : ranks) found.of_rank(Code::duplicate_device, rank);
  }
}

}  // namespace

std::map<std::pair<std::string, size_t>, HostDevices> devices_by_host(const Run& run, const HostKeys& keys) {
  std::map<std::pair<std::string, size_t>, std::vector<size_t>> ranks_on;
  for (size_t rank = 0; rank < run.ranks(); ++rank)
    ranks_on[{keys.of(run.hosts[rank]), run.job_of(rank)}].push_back(rank);
  std::map<std::pair<std::string, size_t>, HostDevices> hosts;
  for (const auto& [attempt, ranks] : ranks_on) {
    HostDevices& host = hosts[attempt] = {ranks[0]};
    std::map<std::string, size_t> users;
    std::set<size_t> sharing;
    for (const size_t rank : ranks) {
      for (const std::string& part : run.systems[rank] ? parts_of_device(*run.systems[rank]) : Names()) {
        if (const auto [user, first] = users.emplace(part, rank); !first && user->second != rank)
          sharing.insert({user->second, rank});
      }
      host.count += 1 - sharing.count(rank);
    }
    host.sharing.assign(sharing.begin(), sharing.end());
  }
  return hosts;
}

void judge_hosts(const Run& run, const Terms& terms, Findings& found) {
  judge_names(run, terms, found);
  judge_counts(run, terms, found);
  judge_models(run, terms, found);
  judge_gpus(run, terms.keys, found);
}

}  // namespace minimove::driver
