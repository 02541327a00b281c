// The part of the Runner for cases that the ranks work on together. They go through the same steps, and each
// step ends the same way on all of them.
#include <algorithm>
#include <utility>

#include "bench/device/region.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/run/memory.hpp"
#include "bench/run/runner.hpp"
#include "bench/run/verify.hpp"
#include "common/model/sizing.hpp"

namespace minimove::driver {
namespace {

/// Does `work` on every rank. If one cannot, it ends these results on all, and returns false.
bool step(Team& team, const std::vector<Result*>& results, const std::function<void()>& work) {
  Observed ended;
  bool own = false;
  const std::optional<Ending> ending = team.together([&]() -> std::optional<Ending> {
    try {
      work();
      return std::nullopt;
    } catch (const MachineError&) {
      throw;
    } catch (const std::exception& error) {
      const bool skip = dynamic_cast<const Skip*>(&error) != nullptr;
      const bool memory = !skip && is_out_of_memory(error);
      own = true;
      ended.state = skip || memory ? State::skipped : State::failed;
      ended.reason = (memory ? "out of memory: " : "") + std::string(error.what());
      ended.no_peer = dynamic_cast<const NoPeer*>(&error) != nullptr;
      return Ending{team.rank, ended.reason, !skip || dynamic_cast<const OutOfMemory*>(&error) != nullptr};
    }
  });
  if (!ending) return true;
  if (!own) ended.reason = ending->cause;
  if (!own && ending->is_fault) {
    ended.reason.insert(0, team.rank_text(ending->rank) + " ended it: ");
    ended.ended_by = ending->rank;
  }
  for (Result* result : results) {
    ended.shape = result->shape;
    static_cast<Observed&>(*result) = ended;
  }
  return false;
}

/// Each sample of an exchange lasts until both ends are done.
std::vector<double> slower_of_both(Team& team, size_t peer, std::vector<double> seconds) {
  std::string bytes;
  for (const double sample : seconds) append_value(bytes, sample);
  bytes = team.trade(peer, peer, std::move(bytes));
  std::string_view theirs = bytes;
  for (double& sample : seconds) sample = std::max(sample, take_value<double>(theirs));
  return seconds;
}

}  // namespace

void Runner::make_joint_problem(std::vector<Result>& results, Team& team) {
  std::vector<Case> cases;
  for (Result& result : results) {
    if (!result.resolved.skip.empty()) throw Skip(result.resolved.skip);
    result.resolved = resolve_size(result.resolved, device_, team.size());
    result.resolved.team = &team;
    cases.push_back(result.resolved);
  }
  // A case that is too large for every rank is the deck's affair, and no rank's fault.
  try {
    require_memory(cases.size() > 1 ? memory_together(cases) : expected_work(cases[0]), cases[0]);
  } catch (const OutOfMemory& lack) {
    if (team.largest(0) == 0) throw Skip(lack.what());
    throw;
  }
  team.largest(1);
  problem_ = in_phase(cases[0], "set-up", [&] { return make_problem(cases[0]); });
  problem_case_ = cases[0];
  host_bytes_checked_ = HUGE_VAL;
}

void Runner::run_links(Result& result, Team& team) {
  const Case c = result.resolved;
  const Pairing pairing(c.own->pairs().value(), team.hosts);
  Implementation implementation = in_phase(c, "plan", problem_->candidates(c.variant).at(0));
  if (options_.tamper) options_.tamper(c, *problem_, implementation);
  if (c.launch == Launch::graph) throw Skip("a call that uses MPI cannot be recorded as a graph");
  result.algorithm = implementation.algorithm;
  CaseTimer timer(c, *problem_, device_.cache_bytes);
  std::vector<Samples> all;
  for (size_t round = 0; round < pairing.rounds(); ++round) {
    const std::optional<size_t> peer = pairing.partner(team.rank, round);
    team.meet();
    if (peer) {
      problem_->partner = *peer;
      if (const Fault fault =
              in_phase(c, "verify", [&] { return verify(*problem_, implementation, result); }))
        throw std::runtime_error(fmt::format("with {}: {}", team.rank_text(*peer), *fault));
    }
    if (!c.timing) continue;
    const ProfilerRegion region(c, "timing");
    timer.own_seconds.clear();
    Samples samples =
        take_samples(timer.counts(), timer.clock_of(peer ? implementation.call : [](const Queue&) {}));
    if (!peer) continue;
    const auto taken = static_cast<long>(samples.seconds.size());
    samples.seconds = slower_of_both(team, *peer, {timer.own_seconds.end() - taken, timer.own_seconds.end()});
    const Statistics statistics = statistics_of(samples.seconds);
    result.links.push_back({*peer, statistics.median, statistics.min, statistics.spread});
    all.push_back(std::move(samples));
  }
  result.no_partner = !result.ran();
  if (result.no_partner) result.reason = "it has no partner";
  if (all.empty()) return;
  const auto middle = all.begin() + static_cast<long>(all.size() - 1) / 2;
  std::nth_element(all.begin(), middle, all.end(), [](const Samples& a, const Samples& b) {
    return statistics_of(a.seconds).median < statistics_of(b.seconds).median;
  });
  result.samples = *middle;
  result.sampling = Sampling::sequential;
  result.sort_links();
  finish_timing(timer, implementation, result);
}

std::optional<Implementation> Runner::prepare_jointly(Result& result) {
  std::optional<Implementation> ready = try_candidates(
      result, Sampling::interleaved, [] {}, [](const Load&) {});
  if (result.state == State::failed) throw std::runtime_error(result.reason);
  if (!result.ran()) throw Skip(result.reason);
  return ready;
}

std::vector<Result> Runner::run_jointly(const std::vector<Case>& variants, Team& team) {
  std::vector<Result> results(variants.begin(), variants.end());
  std::vector<Result*> all;
  all.reserve(results.size());
  for (Result& result : results) all.push_back(&result);
  problem_.reset();
  if (step(team, all, [&] { make_joint_problem(results, team); })) {
    std::vector<Result*> timed;
    std::vector<std::optional<Implementation>> ready(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const auto prepare = [&] {
        if (results[i].resolved.own->pairs()) return run_links(results[i], team);
        ready[i] = prepare_jointly(results[i]);
      };
      if (!step(team, {all[i]}, prepare)) ready[i].reset();
      if (ready[i]) timed.push_back(all[i]);
    }
    const auto time_all = [&] {
      problem_->reset();  // A variant that was wrong may have spoilt the inputs.
      size_t current = 0;
      const Meet go_on = [](const Load&) {};  // The timer keeps a team in step.
      time_together(results, ready, current, go_on, go_on);
    };
    if (!timed.empty()) step(team, timed, time_all);
  }
  problem_.reset();
  return results;
}

}  // namespace minimove::driver
