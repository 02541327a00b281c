#pragma once

#include <functional>

#include "minimove/core/kokkos.hpp"

namespace minimove {

namespace detail {
struct Recording;
}

/// Where kernels go: an execution space instance, which converts to a Queue, or a Graph being recorded.
class Queue {
 public:
  Queue(const Exec& exec) : exec_(exec) {}  // NOLINT(google-explicit-constructor)
  const Exec& exec() const { return exec_; }
  detail::Recording* recording() const { return recording_; }

 private:
  friend class Graph;
  Exec exec_;
  detail::Recording* recording_ = nullptr;
};

/// Library calls recorded as a Kokkos graph. Their arrays, plans and workspaces must outlive it.
class Graph {
 public:
  /// Records, without running them, the calls that `calls` makes on the Queue it is given.
  Graph(const Exec& exec, const std::function<void(const Queue&)>& calls);

  /// Runs the recorded calls in order, asynchronously.
  void replay() const { replay_(); }

 private:
  std::function<void()> replay_;
};

}  // namespace minimove
