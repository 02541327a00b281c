// A random scatter pays for a whole memory sector with every entry. Two partition passes bring each entry
// to its own tile of q with coalesced writes, and the tile is finished in shared memory.
//
// A permutation puts exactly as many entries in a range of q as the range is long, so the buckets' sizes
// are known and no pass counts them.
#include "minimove/permutation/tuned/inversion.hpp"

namespace minimove::detail {
namespace {

constexpr int tile_bits = tuning::gpu_tile_bits;
constexpr int tile_size = 1 << tile_bits;
/// Each of the two passes sorts by half of the bits of a 31-bit target that lie above the tile.
constexpr int most_buckets = 1 << (31 - tile_bits + 1) / 2;

struct alignas(8) Move {
  uint32_t target, source;
};

/// How the bits of a target above the tile are shared between the passes, and where their arrays lie.
struct PartitionLayout {
  explicit PartitionLayout(int64_t n) : tiles(ceil_div(n, tile_size)) {
    int bits = 0;
    while ((int64_t{1} << bits) < tiles) ++bits;
    coarse_bits = bits / 2;
    fine_bits = bits - coarse_bits;
    cursor_count = most_buckets + (int64_t{1} << bits);
    offsets_at = round_up(n * static_cast<int64_t>(sizeof(Move)), 256);
    cursors_at = offsets_at + round_up(n * 2, 256);
  }
  int64_t tiles, cursor_count, offsets_at, cursors_at;
  int coarse_bits, fine_bits;
};

/// Scatters straight away: the fastest path when the writes are local.
template <int Lanes, int Threads, int Words, class I>
struct ScatterTiles {
  static constexpr int threads = Threads;
  static constexpr int items = Words * 4 / sizeof(I);
  Inversion<I> call;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group<threads, Lanes>& block, int64_t index) const {
    if (call.partitions()) return;
    block.each([&](int thread) {
      const int64_t first = index * threads * items + thread;
      I targets[items];
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int64_t i = first + int64_t{k} * threads;
        targets[k] = i < call.n ? load_streaming(&call.p(i)) : 0;
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int64_t i = first + int64_t{k} * threads;
        if (i < call.n) call.q(targets[k] - call.base) = static_cast<I>(i + call.base);
      }
    });
  }
};

/// One partition pass. A block sorts a batch of moves by bucket in shared memory, reserves room in each
/// bucket, and writes the runs out. The coarse pass goes from p to `moves`; the fine pass from there to q
/// itself, with each entry's place in its tile in `offsets`.
template <int Lanes, int Threads, int Items, class I, bool Coarse>
struct PartitionPass {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int batch = threads * items;
  static_assert(threads >= most_buckets, "a thread looks after a bucket");
  static_assert(tile_size % batch == 0, "a fine batch must lie within one coarse bucket");
  using Block = Group<threads, Lanes>;
  struct Shared {
    Move sorted[batch];
    uint32_t start[threads];  // First the buckets' sizes, then where they start in `sorted`.
    uint32_t shift[threads];  // From a place in `sorted` to one in the output.
    uint32_t warp_total[threads / Lanes];
  };
  struct Held {
    Move move[items];
    uint32_t rank[items];
  };

  Inversion<I> call;
  Span<Move> moves;
  Span<uint16_t> offsets;
  Span<uint32_t> cursors;
  int bucket_shift, bucket_bits, blocks;

  KOKKOS_FORCEINLINE_FUNCTION uint32_t bucket_of(Move move) const {
    return move.target >> bucket_shift & ((1U << bucket_bits) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION Move load(uint32_t i) const {
    if constexpr (Coarse) {
      return {static_cast<uint32_t>(call.p(i) - call.base), i};
    } else {
      return moves(i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(uint32_t place, Move move) const {
    if (place >= static_cast<uint32_t>(call.n)) return;  // Only if p repeats a value.
    if constexpr (Coarse) {
      moves(place) = move;
    } else {
      call.q(place) = static_cast<I>(move.source);
      offsets(place) = static_cast<uint16_t>(move.target % tile_size);
    }
  }

  /// Turns the buckets' sizes into their starts, and returns where each one's run goes in the output.
  KOKKOS_FORCEINLINE_FUNCTION auto reserve(const Block& block, Shared& shared, uint32_t first) const {
    const uint32_t first_bucket = Coarse ? 0 : first >> (bucket_shift + bucket_bits) << bucket_bits;
    const auto sizes = block.template collect<uint32_t>([&](int bucket) { return shared.start[bucket]; });
    const auto places = block.template collect<uint32_t>([&](int bucket) {
      if (sizes[bucket] == 0) return 0U;
      const uint32_t global = first_bucket + bucket;
      return (global << bucket_shift) + Kokkos::atomic_fetch_add(&cursors(global), sizes[bucket]);
    });
    const auto ends = block.running_sum(sizes);
    block.each([&](int bucket) {
      if (bucket % Lanes == Lanes - 1) shared.warp_total[bucket / Lanes] = ends[bucket];
    });
    block_barrier();
    block.each([&](int bucket) {
      if (bucket >> bucket_bits != 0) return;
      uint32_t start = ends[bucket] - sizes[bucket];
      for (int warp = 0; warp < bucket / Lanes; ++warp) start += shared.warp_total[warp];
      shared.start[bucket] = start;
    });
    block_barrier();
    return places;
  }

  KOKKOS_FORCEINLINE_FUNCTION void partition(const Block& block, Shared& shared, uint32_t first,
                                             int count) const {
    typename Block::template Private<Held> held;
    const auto each_item = [&](const auto& phase) {
      block.each([&](int thread) {
        MINIMOVE_UNROLL
        for (int k = 0; k < items; ++k) {
          if (thread + k * threads < count) phase(held[thread], k, thread + k * threads);
        }
      });
    };
    each_item([&](Held& own, int k, int i) { own.move[k] = load(first + i); });
    block.each([&](int bucket) { shared.start[bucket] = 0; });
    block_barrier();
    each_item([&](Held& own, int k, int) {
      own.rank[k] = shared_fetch_add(&shared.start[bucket_of(own.move[k])], 1);
    });
    block_barrier();
    const auto places = reserve(block, shared, first);
    each_item([&](Held& own, int k, int) {
      shared.sorted[shared.start[bucket_of(own.move[k])] + own.rank[k]] = own.move[k];
    });
    block.each([&](int bucket) { shared.shift[bucket] = places[bucket] - shared.start[bucket]; });
    block_barrier();
    each_item([&](Held&, int, int i) {
      const Move move = shared.sorted[i];
      store(shared.shift[bucket_of(move)] + i, move);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Block& block, int64_t index) const {
    if (!call.partitions()) return;
    with_shared<Shared>([&](Shared& shared) {
      const auto n = static_cast<uint32_t>(call.n);
      for (auto first = static_cast<uint32_t>(index * batch); first < n; first += blocks * batch) {
        partition(block, shared, first, static_cast<int>(smaller<uint32_t>(batch, n - first)));
      }
    });
  }
};

/// Puts the entries of each tile of q in their places.
template <int Lanes, int Threads, class I>
struct FinishTiles {
  static constexpr int threads = Threads;
  static constexpr int items = tile_size / threads;
  struct Shared {
    uint32_t sources[tile_size];
  };
  Inversion<I> call;
  Span<const uint16_t> offsets;
  int blocks;

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Group<threads, Lanes>& block, Shared& shared, int64_t first,
                                          int count) const {
    block.each([&](int thread) {
      uint32_t source[items];
      uint16_t offset[items];
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int i = smaller(thread + k * threads, count - 1);
        source[k] = static_cast<uint32_t>(call.q(first + i));
        offset[k] = offsets(first + i);
      }
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        if (thread + k * threads < count) shared.sources[offset[k] % tile_size] = source[k];
      }
    });
    block_barrier();
    block.each([&](int thread) {
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int i = thread + k * threads;
        if (i < count) call.q(first + i) = static_cast<I>(int64_t{shared.sources[i]} + call.base);
      }
    });
    block_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group<threads, Lanes>& block, int64_t index) const {
    if (!call.partitions()) return;
    with_shared<Shared>([&](Shared& shared) {
      for (int64_t first = index * tile_size; first < call.n; first += int64_t{blocks} * tile_size) {
        finish(block, shared, first, static_cast<int>(smaller<int64_t>(tile_size, call.n - first)));
      }
    });
  }
};

template <int Lanes, class I>
void launch_scatter(const Queue& queue, const Inversion<I>& call) {
  constexpr LaunchShape shape = gpu_tuning(Lanes).scatter;
  using Kernel = ScatterTiles<Lanes, shape.threads, shape.items, I>;
  for_each_block<Kernel::threads, Lanes, shape.resident>(
      queue, "minimove::inverse_permutation::scatter_tiles",
      ceil_div(call.n, Kernel::threads * Kernel::items), Kernel{call});
}

template <int Lanes, class I>
void launch_both_paths(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method) {
  constexpr LaunchShape shape = gpu_tuning(Lanes).partition;
  constexpr int threads = shape.threads;
  constexpr int resident = shape.resident;
  const PartitionLayout layout(call.n);
  const Span<Move> moves(reinterpret_cast<Move*>(scratch), call.n);
  const Span<uint16_t> offsets(reinterpret_cast<uint16_t*>(scratch + layout.offsets_at), call.n);
  auto* cursors = reinterpret_cast<uint32_t*>(scratch + layout.cursors_at);
  const DeviceTraits& device = traits_of(method, queue.exec());
  choose_path<Lanes>(queue, call, method, Span<uint32_t>(cursors, layout.cursor_count));
  // The scatter goes first, so that the other launches are made while it runs.
  launch_scatter<Lanes>(queue, call);

  // Only the blocks that fit at once, each with a loop, so that a pass which is not needed costs little.
  const auto blocks =
      static_cast<int>(smaller<int64_t>(layout.tiles, int64_t{resident} * device.multiprocessors));
  for_each_block<threads, Lanes, resident>(queue, "minimove::inverse_permutation::coarse", blocks,
                                           PartitionPass<Lanes, threads, shape.items, I, true>{
                                               call, moves, offsets, Span<uint32_t>(cursors, most_buckets),
                                               tile_bits + layout.fine_bits, layout.coarse_bits, blocks});
  for_each_block<threads, Lanes, resident>(
      queue, "minimove::inverse_permutation::fine", blocks,
      PartitionPass<Lanes, threads, shape.items, I, false>{
          call, moves, offsets, Span<uint32_t>(cursors + most_buckets, layout.cursor_count - most_buckets),
          tile_bits, layout.fine_bits, blocks});
  for_each_block<threads, Lanes, resident>(queue, "minimove::inverse_permutation::finish", blocks,
                                           FinishTiles<Lanes, threads, I>{call, offsets, blocks});
}

}  // namespace

int64_t gpu_inversion_bytes(int64_t n) {
  const PartitionLayout layout(n);
  return layout.cursors_at + layout.cursor_count * 4;
}

template <class I>
void invert_gpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method) {
  with_lanes(method, [&](auto lanes) {
    constexpr int width = decltype(lanes)::value;
    if (call.partitioned == nullptr) return launch_scatter<width>(queue, call);
    launch_both_paths<width>(queue, call, scratch, method);
  });
}

template void invert_gpu(const Queue&, const Inversion<int32_t>&, char*, const Method&);
template void invert_gpu(const Queue&, const Inversion<int64_t>&, char*, const Method&);

}  // namespace minimove::detail
