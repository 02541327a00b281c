// Launching the kernels that are written for blocks and warps.
#pragma once

#include <functional>

#include "minimove/core/tuned/grid.hpp"
#include "minimove/core/tuned/group.hpp"

namespace minimove::detail {

template <int Threads, int Lanes, class Kernel>
struct BlockKernel {
  Kernel kernel;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t block, unsigned thread = 0, unsigned = 0) const {
    kernel(Group<Threads, Lanes>(static_cast<int>(thread)), block);
  }
};

/// kernel(Group<Threads, Lanes>, block) for block in [0, count). A thread gets at most `Registers`.
template <int Threads, int Lanes, int Registers = tuning::ample_registers, class Where, class Kernel>
void for_each_block(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  const BlockKernel<Threads, Lanes, Kernel> blocks{kernel};
  if constexpr (on_gpu) {
    launch_grid<Threads, Registers>(where, label, {count, Threads, 0}, blocks);
  } else {
    for_each(where, label, count, blocks);
  }
}

/// Dies take a grid's blocks in turn. This renumbers them, so that each die gets runs of consecutive ones,
/// which share what is in its L2. The blocks after the last whole round keep their numbers.
class DieOrder {
 public:
  DieOrder(int64_t blocks, int dies, int64_t run)
      : dies_(static_cast<uint32_t>(larger(dies, 1))),
        run_(static_cast<uint32_t>(std::clamp<int64_t>(run, 1, 1024))),
        end_(dies_ > 1 && run_ > 1 ? static_cast<uint32_t>(blocks - blocks % (int64_t{dies_} * run_)) : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION uint32_t operator()(uint32_t block) const {
    if (block >= end_) return block;
    const uint32_t turn = block / dies_;
    return (turn / run_ * dies_ + block % dies_) * run_ + turn % run_;
  }

 private:
  uint32_t dies_, run_, end_;
};

template <int Lanes, class Kernel>
struct WarpKernel {
  Kernel kernel;
  int64_t count;
  unsigned shared_bytes;
  DieOrder order;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t block, unsigned thread, unsigned threads) const {
    if constexpr (on_hip) block = order(static_cast<uint32_t>(block));
    const unsigned own = same_in_warp(thread / Lanes);
    const int64_t warp = block * (threads / Lanes) + own;
    const unsigned offset = own * shared_bytes;
    void* shared = static_cast<char*>(launch_shared()) + offset;
    if (warp < count) kernel(Warp<Lanes>(static_cast<int>(thread % Lanes), shared), warp);
  }
};

struct WarpShape {
  int64_t threads =
      tuning::warp_block_threads;  ///< In a block. Any number gives the nearest that can be had.
  int64_t shared_bytes = 0;        ///< For each warp, a multiple of 16.
  /// Such blocks start on an idle device. Placed early, they crowd onto the multiprocessors that are free
  /// first.
  bool runs_long = false;
  int dies = 1;
  int64_t die_blocks = 1;  ///< How many consecutive blocks go to one die.
};

/// Runs the warps [first, end) on this host thread.
template <int Lanes, class Kernel>
void step_through_warps(int64_t first, int64_t end, const Kernel& kernel) {
  alignas(64) unsigned char shared[tuning::most_warp_shared_bytes];
  for (int64_t warp = first; warp < end; ++warp) kernel(Warp<Lanes>(0, shared), warp);
}

/// kernel(Warp<Lanes>, warp) for warp in [0, count), in blocks of at most `Threads`.
template <int Lanes, int Registers = tuning::ample_registers, int Threads = tuning::most_threads, class Where,
          class Kernel>
void for_each_warp(const Where& where, const char* label, int64_t count, const Kernel& kernel,
                   [[maybe_unused]] const WarpShape& shape = {}) {
  if constexpr (on_gpu) {
    const int64_t fit = tuning::most_block_shared_bytes / larger<int64_t>(shape.shared_bytes, 1);
    const int64_t warps = std::clamp<int64_t>(smaller(shape.threads / Lanes, fit), 1, Threads / Lanes);
    const int64_t blocks = ceil_div(count, warps);
    launch_grid<Threads, Registers>(
        where, label, {blocks, warps * Lanes, warps * shape.shared_bytes, !shape.runs_long},
        WarpKernel<Lanes, Kernel>{kernel, count, static_cast<unsigned>(shape.shared_bytes),
                                  DieOrder(blocks, shape.dies, shape.die_blocks)});
  } else {
    // No CPU's product comes here, so all kernels share one launch, which is far quicker to compile.
    for_each(where, label, count, std::function<void(int64_t)>([=](int64_t warp) {
               step_through_warps<Lanes>(warp, warp + 1, kernel);
             }));
  }
}

/// Calls use(std::integral_constant<int, count>) with the first of the counts that is at least `wanted`, or
/// else the last.
template <int First, int... Rest, class Use>
void with_count([[maybe_unused]] int64_t wanted, const Use& use) {
  if constexpr (sizeof...(Rest) > 0) {
    if (wanted > First) return with_count<Rest...>(wanted, use);
  }
  use(std::integral_constant<int, First>());
}

/// Calls use(std::integral_constant<int, lanes>), for a method whose processor is a GPU.
template <class Use>
void with_lanes([[maybe_unused]] const Method& method, const Use& use) {
#if MINIMOVE_ON_GPU
  use(std::integral_constant<int, hardware_lanes>());
#else
  if (method.lanes == 64) {
    use(std::integral_constant<int, 64>());
  } else {
    use(std::integral_constant<int, 32>());
  }
#endif
}

/// A share of the cache of the device that a method is for.
inline int64_t cache_share(const Method& method, const Exec& exec, double share) {
  return static_cast<int64_t>(share * static_cast<double>(traits_of(method, exec).cache_bytes));
}

}  // namespace minimove::detail
