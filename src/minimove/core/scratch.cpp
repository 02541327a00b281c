#include "minimove/core/scratch.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "minimove/core/runtime.hpp"

namespace minimove::detail {

struct Scratch::Block {
  std::shared_ptr<void> memory;
  /// That of its last call, which may outlast the copy that made it. Only there can the block change hands.
  std::optional<const void*> stream;
  bool held = false;
};

struct Scratch::Pool {
  Make make;
  std::mutex mutex;
  std::list<Block> blocks;
  Block* latest = nullptr;
};

Scratch::Scratch(const Exec& exec, Make make) : pool_(std::make_shared<Pool>()) {
  pool_->make = std::move(make);
  pool_->latest = &pool_->blocks.emplace_back(Block{pool_->make(exec)});
}

void* Scratch::take(const Queue& queue) const {
  const Exec& exec = queue.recording() != nullptr ? queue.recording()->replay_on : queue.exec();
  const void* stream = stream_id(exec);
  const std::lock_guard<std::mutex> lock(pool_->mutex);
  if (!own_) {
    std::list<Block>& blocks = pool_->blocks;
    auto block = std::find_if(blocks.begin(), blocks.end(),
                              [&](const Block& b) { return !b.held && b.stream.value_or(stream) == stream; });
    if (block == blocks.end()) block = blocks.insert(block, Block{pool_->make(exec)});
    block->held = true;
    // It is given back when this copy, and every graph that recorded it, has gone.
    own_.reset(&*block, [pool = pool_](Block* returned) {
      const std::lock_guard<std::mutex> returning(pool->mutex);
      returned->held = false;
    });
  }
  own_->stream = stream;
  pool_->latest = own_.get();
  queue.keep(own_);
  return own_->memory.get();
}

void* Scratch::latest() const {
  if (!pool_) return nullptr;
  const std::lock_guard<std::mutex> lock(pool_->mutex);
  return (own_ ? own_.get() : pool_->latest)->memory.get();
}

}  // namespace minimove::detail
