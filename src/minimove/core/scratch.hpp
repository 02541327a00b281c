#pragma once

#include "minimove/core/queue.hpp"

namespace minimove::detail {

/// The memory that a plan or workspace writes during a call: blocks that all its copies share. A block serves
/// one instance, and one call or graph at a time. Where none is free, a call allocates another.
class Scratch {
 public:
  using Make = std::function<std::shared_ptr<void>(const Exec&)>;

  /// None.
  Scratch() = default;
  /// Makes the first block now.
  Scratch(const Exec& exec, Make make);

  // A move copies, as a View's does, so that its owner still works afterwards.
  Scratch(const Scratch&) = default;
  Scratch& operator=(const Scratch&) = default;

  explicit operator bool() const { return pool_ != nullptr; }

  /// A block for a call on `queue`. Hold it until the call's last launch.
  std::shared_ptr<void> take(const Queue& queue) const;
  /// The block that was taken last; null if there is none.
  void* latest() const;

 private:
  struct Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace minimove::detail
