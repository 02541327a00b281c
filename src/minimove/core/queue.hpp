// Where kernels go: straight to an execution space instance, or into a graph.
#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Graph.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "minimove/core/kokkos.hpp"

// On SYCL, Kokkos waits while it records a node, and a graph of several has crashed.
#if defined(KOKKOS_ENABLE_SYCL)
#define MINIMOVE_KOKKOS_GRAPHS 0
#else
#define MINIMOVE_KOKKOS_GRAPHS 1
#endif

namespace minimove {
namespace detail {

struct Recording {
  Exec replay_on;
#if MINIMOVE_KOKKOS_GRAPHS
  std::optional<Kokkos::Experimental::GraphNodeRef<Exec>> last;
#endif
  /// Where there is no Kokkos graph, the launches are kept in a list.
  std::vector<std::function<void()>> launches;
  std::vector<std::shared_ptr<const void>> kept;
  std::map<const void*, std::shared_ptr<void>>
      scratch;  ///< The block that it holds of each plan or workspace.
  int64_t kernels = 0;
};

}  // namespace detail

/// An execution space instance, which converts to a Queue, or a Graph being recorded.
class Queue {
 public:
  Queue(const Exec& exec) : exec_(exec) {}  // NOLINT(google-explicit-constructor)

  /// The instance to make a policy with.
  const Exec& exec() const { return exec_; }
  detail::Recording* recording() const { return recording_; }

  /// Kokkos::parallel_for, run now or recorded. `work` is a count, or a policy on exec().
  template <class Work, class Kernel>
  void parallel_for(const std::string& label, const Work& work, const Kernel& kernel) const {
    if (recording_ != nullptr) return record(label, policy_of(work), kernel);
    Kokkos::parallel_for(label, policy_of(work), kernel);
  }

  /// The same for Kokkos::parallel_reduce, into a rank-0 device View.
  template <class Work, class Kernel, class Result>
  void parallel_reduce(const std::string& label, const Work& work, const Kernel& kernel,
                       Result result) const {
    static_assert(Kokkos::is_view<Result>::value,
                  "minimove::Queue::parallel_reduce: result must be a device View");
    auto policy = policy_of(work);
    if (recording_ == nullptr) return Kokkos::parallel_reduce(label, policy, kernel, result);
    ++recording_->kernels;
    keep(result);
#if MINIMOVE_KOKKOS_GRAPHS
    if (auto& last = recording_->last) {
      *last = last->then_parallel_reduce(label, std::move(policy), Kernel(kernel), std::move(result));
      return;
    }
#endif
    recording_->launches.emplace_back([=] { Kokkos::parallel_reduce(label, policy, kernel, result); });
  }

  /// Adds a parallel_for to the graph that is being recorded.
  template <class Policy, class Kernel>
  void record(const std::string& label, Policy policy, Kernel kernel) const {
    ++recording_->kernels;
#if MINIMOVE_KOKKOS_GRAPHS
    if (auto& last = recording_->last) {
      *last = last->then_parallel_for(label, std::move(policy), std::move(kernel));
      return;
    }
#endif
    recording_->launches.emplace_back([=] { Kokkos::parallel_for(label, policy, kernel); });
  }

  /// A graph that is being recorded keeps a copy of each, and so its memory, for as long as it lives.
  template <class... Owners>
  void keep(const Owners&... owners) const {
    if (recording_ != nullptr) (recording_->kept.push_back(std::make_shared<Owners>(owners)), ...);
  }

 private:
  friend class Graph;

  template <class Work>
  auto policy_of(const Work& work) const {
    if constexpr (std::is_integral_v<Work>) {
      return Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>(exec_, 0, work);
    } else {
      return work;
    }
  }

  Exec exec_;
  detail::Recording* recording_ = nullptr;
};

/// Calls recorded as a Kokkos graph. It keeps their Views, matrices, plans and workspaces alive, and waits
/// for its instance before it lets them go.
class Graph {
 public:
  /// Records, without running them, the calls that `calls` makes on the Queue it is given.
  Graph(const Exec& exec, const std::function<void(const Queue&)>& calls);

  // A move copies, so that the graph still works afterwards.
  Graph(const Graph&) = default;
  Graph& operator=(const Graph&) = default;

  /// Runs the recorded calls in order, asynchronously.
  void replay() const;

 private:
  std::shared_ptr<const void> kept_;
  std::function<void()> replay_;
};

namespace detail {

/// Throws InvalidValue for a call that would run at once while this thread records a graph.
void require_not_left_out(const char* routine, const Queue& queue);

}  // namespace detail
}  // namespace minimove
