// The inversion on a GPU: one kernel chooses whether to partition and does so, and otherwise the next
// scatters.
#include "minimove/permutation/tuned/partition.hpp"

namespace minimove::detail {
namespace {

/// Scatters straight away: the fastest path when the writes are local.
template <int Lanes, int Words, class I>
struct ScatterTiles {
  static constexpr int items = Words * 4 / sizeof(I), tile = Lanes * items;
  Inversion<I> call;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    if (call.partitions()) return;
    warp.each([&](int lane) {
      const int64_t first = index * tile + lane;
      I targets[items];
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int64_t i = first + int64_t{k} * Lanes;
        // Streaming p leaves the cache to q, which helps only if q fits there.
        targets[k] = i >= call.n ? -1 : call.partitioned == nullptr ? load_streaming(&call.p(i)) : call.p(i);
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int64_t i = first + int64_t{k} * Lanes;
        const auto place = call.place_of(targets[k]);
        if (place < static_cast<decltype(place)>(call.n)) call.q(place) = static_cast<I>(i + call.base);
      }
    });
  }
};

/// Steps that blocks take in turn, where a step may wait for earlier ones. Every earlier step is held by a
/// block that is running, so none waits for ever, however few blocks the device runs at once.
struct Steps {
  uint32_t* taken;
  uint32_t* done;

  /// The last to ask, of `askers` in all, leaves both counts at 0 for the next call.
  KOKKOS_FORCEINLINE_FUNCTION uint32_t take(uint32_t askers) const {
    const uint32_t step = Kokkos::atomic_fetch_add(taken, 1U);
    if (step + 1 == askers) {
      Kokkos::memory_fence();
      *taken = *done = 0;
    }
    return step;
  }

  KOKKOS_FORCEINLINE_FUNCTION void wait_for(uint32_t steps) const {
    while (load_counter(done) < steps) continue;
    Kokkos::memory_fence();
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {
    Kokkos::memory_fence();
    Kokkos::atomic_fetch_add(done, 1U);
    Kokkos::memory_fence();
  }
};

/// The choice and all three passes are one launch, so that a local permutation pays little for what it does
/// not need.
template <int Lanes, int Items, class I>
struct ChooseAndPartition {
  static constexpr int threads = tuning::most_threads;
  using Block = Group<threads, Lanes>;
  struct Shared {
    typename Choice<I>::Shared choice;
    uint32_t step;
    union {
      PassShared<Lanes, threads> pass;
      typename FinishTiles<Lanes, threads, I>::Shared tile;
    };
  };

  Inversion<I> call;
  int64_t window;
  Span<Move> moves;
  Span<uint16_t> offsets;
  Span<uint32_t> cursors;
  int coarse_bits, fine_bits;
  uint32_t grid_blocks;

  /// Step 0 clears the cursors. Then each of the three passes has as many steps as there are blocks.
  KOKKOS_FORCEINLINE_FUNCTION void partition(const Block& block, Shared& shared) const {
    const uint32_t blocks = unhoisted(grid_blocks), count = 1 + 3 * blocks;
    auto* counts = reinterpret_cast<uint32_t*>(call.partitioned);
    const auto low_bits = static_cast<int>(unhoisted(fine_bits));
    const Steps steps{counts + 1, counts + choice_bytes / 8};
    const PartitionPass<Lanes, threads, Items, I, true> coarse{
        call, moves, offsets, cursors.data(), tile_bits + low_bits, coarse_bits};
    const PartitionPass<Lanes, threads, smaller(Items, tuning::fine_pass_items), I, false> fine{
        call, moves, offsets, cursors.data() + most_buckets, tile_bits, low_bits};
    const FinishTiles<Lanes, threads, I> last{call, offsets};
    const auto next = [&](bool finishes) {
      block_barrier();
      block.once([&] {
        if (finishes) steps.finish();
        shared.step = steps.take(count + blocks);
        if (shared.step > 0 && shared.step < count) steps.wait_for((shared.step - 1) / blocks * blocks + 1);
      });
      block_barrier();
      return shared.step;
    };
    uint32_t step = next(false);
    if (step == 0) {
      block.each([&](int thread) {
        for (uint32_t i = thread; i < static_cast<uint32_t>(cursors.extent(0)); i += threads) cursors(i) = 0;
      });
      step = next(true);
    }
    for (; step <= blocks; step = next(true)) coarse.run(block, shared.pass, step - 1, blocks);
    for (; step <= 2 * blocks; step = next(true)) fine.run(block, shared.pass, step - 1 - blocks, blocks);
    for (; step < count; step = next(true)) last.run(block, shared.tile, step - 1 - 2 * blocks, blocks);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Block& block, int64_t index) const {
    with_shared<Shared>([&](Shared& shared) {
      const bool partitions = Choice<I>(call, window).partitions(block, shared.choice);
      if (index == 0) block.once([&] { *call.partitioned = partitions ? 1 : 0; });
      if (partitions) partition(block, shared);
    });
  }
};

template <int Lanes, int Items, class I>
void choose_and_partition(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method) {
  const PartitionLayout layout(call.n);
  const Span<Move> moves(reinterpret_cast<Move*>(scratch), call.n);
  const Span<uint16_t> offsets(reinterpret_cast<uint16_t*>(scratch + layout.offsets_at), call.n);
  const Span<uint32_t> cursors(reinterpret_cast<uint32_t*>(scratch + layout.cursors_at), layout.cursor_count);
  const int64_t blocks = std::clamp<int64_t>(
      method.shapes.inversion_blocks * traits_of(method, queue.exec()).multiprocessors, 1, layout.tiles);
  const ChooseAndPartition<Lanes, Items, I> kernel{call,
                                                   Choice<I>::window_for(queue.exec(), call.n, method),
                                                   moves,
                                                   offsets,
                                                   cursors,
                                                   layout.coarse_bits,
                                                   layout.fine_bits,
                                                   static_cast<uint32_t>(blocks)};
  for_each_block<tuning::most_threads, Lanes, tuning::some_registers>(
      queue, "minimove::inverse_permutation::partition", blocks, kernel);
}

}  // namespace

int64_t gpu_inversion_bytes(int64_t n) {
  const PartitionLayout layout(n);
  return layout.cursors_at + layout.cursor_count * 4;
}

template <class I>
void invert_gpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method) {
  with_lanes(method, [&](auto lanes) {
    if (call.partitioned != nullptr) {
      with_count<4, 8, 16>(method.shapes.inversion_items, [&](auto items) {
        choose_and_partition<decltype(lanes)::value, decltype(items)::value>(queue, call, scratch, method);
      });
    }
    // The largest tiles serve a large q: after a partition their blocks only exit, and there are fewer of
    // them.
    const int64_t items = std::min<int64_t>(method.shapes.scatter.items, call.partitioned != nullptr ? 8 : 4);
    with_count<2, 4, 8>(items, [&](auto words) {
      using Kernel = ScatterTiles<decltype(lanes)::value, decltype(words)::value, I>;
      for_each_warp<decltype(lanes)::value, tuning::few_registers>(
          queue, "minimove::inverse_permutation::scatter_tiles", ceil_div(call.n, Kernel::tile), Kernel{call},
          {method.shapes.scatter.threads});
    });
  });
}

template void invert_gpu(const Queue&, const Inversion<int32_t>&, char*, const Method&);
template void invert_gpu(const Queue&, const Inversion<int64_t>&, char*, const Method&);

}  // namespace minimove::detail
