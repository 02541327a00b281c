#pragma once

#include "minimove/core/queue.hpp"

namespace minimove::detail {

/// The memory that a plan or workspace writes during a call. Copying it allocates nothing. At its first call
/// a copy takes a block that no other copy holds, or else allocates one, so copies may work at the same time.
class Scratch {
 public:
  using Make = std::function<std::shared_ptr<void>(const Exec&)>;

  /// None.
  Scratch() = default;
  /// Makes the first block now.
  Scratch(const Exec& exec, Make make);

  Scratch(const Scratch& other) : pool_(other.pool_) {}
  Scratch& operator=(const Scratch& other) { return this == &other ? *this : *this = Scratch(other); }
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch&&) noexcept = default;

  explicit operator bool() const { return pool_ != nullptr; }

  /// This copy's own block, for a call on `queue`.
  void* take(const Queue& queue) const;

  /// This copy's own block if it has one, or else the last that any copy took; null if there is none.
  void* latest() const;

 private:
  struct Block;
  struct Pool;
  std::shared_ptr<Pool> pool_;
  mutable std::shared_ptr<Block> own_;
};

}  // namespace minimove::detail
