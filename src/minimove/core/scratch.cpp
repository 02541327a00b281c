#include "minimove/core/scratch.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "minimove/core/runtime.hpp"

namespace minimove::detail {

struct Scratch::Pool {
  struct Block {
    std::shared_ptr<void> memory;
    /// Its last call may still be running there, so only a later call on that stream can take it.
    std::optional<const void*> stream;
    bool held = false;
    std::weak_ptr<void> graphs;  ///< Their hold on it, if they may share it.
  };

  Make make;
  std::mutex mutex;
  std::list<Block> blocks;
  Block* latest = nullptr;
};

Scratch::Scratch(const Exec& exec, Make make) : pool_(std::make_shared<Pool>()) {
  pool_->make = std::move(make);
  pool_->latest = &pool_->blocks.emplace_back(Pool::Block{pool_->make(exec)});
}

std::shared_ptr<void> Scratch::take(const Queue& queue) const {
  Recording* graph = queue.recording();
  if (graph != nullptr && graph->scratch.count(pool_.get()) != 0) return graph->scratch[pool_.get()];
  const Exec& exec = graph != nullptr ? graph->replay_on : queue.exec();
  const void* stream = stream_id(exec);

  std::unique_lock<std::mutex> lock(pool_->mutex);
  std::list<Pool::Block>& blocks = pool_->blocks;
  // A GPU's stream runs a whole graph before the next, so there they can all have one block.
  const bool shares = MINIMOVE_GPU_RUNTIME && graph != nullptr && device_of(exec) == device_of(Exec());
  const auto kept = [&](const std::shared_ptr<void>& held) {
    if (graph != nullptr) queue.keep(graph->scratch[pool_.get()] = held);
    return held;
  };
  for (Pool::Block& block : blocks) {
    if (const auto held = shares && block.stream == stream ? block.graphs.lock() : nullptr) {
      pool_->latest = &block;
      lock.unlock();
      return kept(held);
    }
  }
  auto block = std::find_if(blocks.begin(), blocks.end(),
                            [&](const auto& b) { return !b.held && b.stream.value_or(stream) == stream; });
  if (block == blocks.end()) block = blocks.insert(block, Pool::Block{pool_->make(exec)});
  block->held = true;
  block->stream = stream;
  pool_->latest = &*block;
  const std::shared_ptr<void> held(block->memory.get(), [pool = pool_, block](void*) {
    const std::lock_guard<std::mutex> returning(pool->mutex);
    block->held = false;
    block->graphs.reset();  // Or it would keep this function, and so the pool, alive.
  });
  if (shares) block->graphs = held;
  lock.unlock();
  return kept(held);
}

void* Scratch::latest() const {
  if (!pool_) return nullptr;
  const std::lock_guard<std::mutex> lock(pool_->mutex);
  return pool_->latest->memory.get();
}

}  // namespace minimove::detail
