// A random scatter pays for a whole memory sector with every entry. Two partition passes bring each entry
// to its own tile of q with coalesced writes, and the tile is finished in shared memory.
//
// A permutation puts exactly as many entries in a range of q as the range is long, so the buckets' sizes
// are known and no pass counts them.
#pragma once

#include "minimove/permutation/tuned/inversion.hpp"

namespace minimove::detail {

inline constexpr int tile_bits = tuning::gpu_tile_bits;
inline constexpr int tile_size = 1 << tile_bits;
/// Each of the two passes sorts by half of the bits of a 31-bit target that lie above the tile.
inline constexpr int most_buckets = 1 << (31 - tile_bits + 1) / 2;

struct alignas(8) Move {
  uint32_t target, source;
};

/// How the bits of a target above the tile are shared between the passes, and where their arrays lie.
struct PartitionLayout {
  explicit PartitionLayout(int64_t n) : tiles(ceil_div(n, tile_size)) {
    int bits = 0;
    while ((int64_t{1} << bits) < tiles) ++bits;
    fine_bits = bits / 2;
    coarse_bits = bits - fine_bits;
    cursor_count = most_buckets + (int64_t{1} << bits);
    offsets_at = round_up(n * static_cast<int64_t>(sizeof(Move)), 256);
    cursors_at = offsets_at + round_up(n * 2, 256);
  }
  int64_t tiles, cursor_count, offsets_at, cursors_at;
  int coarse_bits, fine_bits;
};

template <int Lanes, int Threads>
struct PassShared {
  static constexpr int room = tuning::sorting_bytes / sizeof(Move);
  Move sorted[room];
  uint32_t start[Threads];  // First the buckets' sizes, then where they start in `sorted`.
  uint32_t shift[Threads];  // From a place in `sorted` to one in the output.
  uint32_t warp_total[Threads / Lanes];
};

/// One partition pass. A block sorts a batch of moves by bucket in shared memory, reserves room in each
/// bucket, and writes the runs out. The coarse pass goes from p to `moves`; the fine pass from there to q
/// itself, with each entry's place in its tile in `offsets`.
template <int Lanes, int Threads, int Items, class I, bool Coarse>
struct PartitionPass {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int batch = threads * items, room = smaller(batch, PassShared<Lanes, Threads>::room);
  static_assert(threads >= most_buckets, "a thread looks after a bucket");
  static_assert(Coarse || tile_size % batch == 0, "a fine batch must lie within one coarse bucket");
  using Block = Group<threads, Lanes>;
  using Shared = PassShared<Lanes, Threads>;
  struct Held {
    Move move[items];
    uint32_t places[items / 2];  ///< 16 bits each: first within the move's bucket, and then within the batch.

    KOKKOS_FORCEINLINE_FUNCTION uint32_t place(int k) const { return places[k / 2] >> k % 2 * 16 & 0xFFFF; }
    KOKKOS_FORCEINLINE_FUNCTION void advance(int k, uint32_t by) { places[k / 2] += by << k % 2 * 16; }
  };

  Inversion<I> call;
  Span<Move> moves;
  Span<uint16_t> offsets;
  uint32_t* cursors;
  int bucket_shift, bucket_bits;

  KOKKOS_FORCEINLINE_FUNCTION uint32_t bucket_of(Move move) const {
    return move.target >> bucket_shift & ((1U << bucket_bits) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION Move load(uint32_t first, int i, bool exists) const {
    if constexpr (Coarse) {
      return {static_cast<uint32_t>(call.place_of(exists ? (call.p.data() + first)[i] : 0)), first + i};
    } else {
      return exists ? (moves.data() + first)[i] : Move{};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(uint32_t place, Move move) const {
    if (place >= static_cast<uint32_t>(call.n)) return;  // Only if p is no permutation.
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
      return (global << bucket_shift) + Kokkos::atomic_fetch_add(cursors + global, sizes[bucket]);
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

  /// An item past the batch's end is counted in no bucket.
  KOKKOS_FORCEINLINE_FUNCTION void partition(const Block& block, Shared& shared, uint32_t first,
                                             int count) const {
    typename Block::template Private<Held> held;
    const auto each_item = [&](const auto& phase) {
      block.each([&](int thread) {
        MINIMOVE_UNROLL
        for (int k = 0; k < items; ++k) phase(held[thread], k, thread + k * threads);
      });
    };
    each_item([&](Held& own, int k, int i) {
      own.move[k] = load(first, i, i < count);
      own.places[k / 2] = 0;
    });
    block.each([&](int bucket) { shared.start[bucket] = 0; });
    block_barrier();
    each_item([&](Held& own, int k, int i) {
      own.advance(k, shared_fetch_add(&shared.start[bucket_of(own.move[k])], i < count ? 1 : 0));
    });
    block_barrier();
    const auto places = reserve(block, shared, first);
    each_item([&](Held& own, int k, int) { own.advance(k, shared.start[bucket_of(own.move[k])]); });
    MINIMOVE_UNROLL
    for (int from = 0; from < batch; from += room) {
      if (from > 0) block_barrier();
      each_item([&](Held& own, int k, int i) {
        if (i < count && (batch == room || own.place(k) - from < room))
          shared.sorted[own.place(k) - from] = own.move[k];
      });
      if (from == 0)
        block.each([&](int bucket) { shared.shift[bucket] = places[bucket] - shared.start[bucket]; });
      block_barrier();
      block.each([&](int thread) {
        MINIMOVE_UNROLL
        for (int k = 0; k < room; k += threads) {
          const Move move = shared.sorted[k + thread];
          if (from + k + thread < count) store(shared.shift[bucket_of(move)] + from + k + thread, move);
        }
      });
    }
  }

  /// One of `shares` equal parts of the pass.
  KOKKOS_FORCEINLINE_FUNCTION void run(const Block& block, Shared& shared, uint32_t share,
                                       uint32_t shares) const {
    const auto n = static_cast<uint32_t>(call.n);
    for (uint32_t first = share * batch; first < n; first += shares * batch)
      partition(block.afresh(), shared, first, static_cast<int>(smaller<uint32_t>(batch, n - first)));
  }
};

/// Puts the entries of each tile of q in their places.
template <int Lanes, int Threads, class I>
struct FinishTiles {
  static constexpr int items = tile_size / Threads, room = tuning::sorting_bytes / 4;
  using Block = Group<Threads, Lanes>;
  struct Shared {
    uint32_t sources[room];
  };
  struct Held {
    uint32_t sources[items], places[items];
  };
  Inversion<I> call;
  Span<const uint16_t> offsets;

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Block& block, Shared& shared, int64_t first,
                                          int count) const {
    I* q = call.q.data() + first;
    const auto held = block.template collect<Held>([&](int thread) {
      Held own;
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int i = thread + k * Threads;
        own.sources[k] = i < count ? static_cast<uint32_t>(q[i]) : 0;
        own.places[k] = i < count ? (offsets.data() + first)[i] : tile_size;
      }
      return own;
    });
    MINIMOVE_UNROLL
    for (int from = 0; from < tile_size; from += room) {
      block.each([&](int thread) {
        MINIMOVE_UNROLL
        for (int k = 0; k < items; ++k) {
          const uint32_t place = held[thread].places[k] - from;
          if (place < room) shared.sources[place] = held[thread].sources[k];
        }
      });
      block_barrier();
      block.each([&](int thread) {
        MINIMOVE_UNROLL
        for (int k = 0; k < room; k += Threads) {
          if (from + k + thread < count)
            q[from + k + thread] = static_cast<I>(int64_t{shared.sources[k + thread]} + call.base);
        }
      });
      block_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const Block& block, Shared& shared, int64_t share,
                                       int64_t shares) const {
    for (int64_t first = share * tile_size; first < call.n; first += shares * tile_size)
      finish(block.afresh(), shared, first, static_cast<int>(smaller<int64_t>(tile_size, call.n - first)));
  }
};

}  // namespace minimove::detail
