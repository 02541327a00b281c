// The cache-blocked inversion. Each block of p is sorted, in cache, by the block of q that its entries go
// to. Then each block of q, in cache, collects its run from every block of p. Both blocks are implied by
// where a move lies, so a move is only two 16-bit offsets.
#include <utility>

#include "minimove/permutation/tuned/inversion.hpp"

namespace minimove::detail {
namespace {

constexpr int block_bits = 16;  // A move holds two offsets within a block, in 32 bits.
constexpr int64_t block_size = int64_t{1} << block_bits;

/// Row b holds where each run of block b of p ends.
int64_t run_table_size(int64_t n) { return ceil_div(n, block_size) * ceil_div(n, block_size); }

#if !MINIMOVE_ON_GPU

template <class I>
struct BlockedInversion {
  Inversion<I> call;
  Span<uint32_t> moves, run_ends;
  int64_t blocks;

  void sort_block(int64_t block) const {
    const int64_t first = block * block_size;
    const auto count = static_cast<uint32_t>(smaller(block_size, call.n - first));
    const I* __restrict__ p = &call.p(first);
    uint32_t* __restrict__ sorted = &moves(first);
    uint32_t* __restrict__ cursors = &run_ends(block * blocks);
    // Entries out of range are sorted as the last that is in it.
    const auto target_of = [base = call.base, last = static_cast<uint32_t>(call.n - 1)](I entry) {
      return smaller(static_cast<uint32_t>(entry) - base, last);
    };
    std::memset(cursors, 0, blocks * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; ++i) {
      ++cursors[target_of(p[i]) >> block_bits];
      if (i % 16 == 0) prefetch(sorted + i);
    }
    uint32_t start = 0;
    for (int64_t run = 0; run < blocks; ++run) start += std::exchange(cursors[run], start);
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t target = target_of(p[i]);
      sorted[cursors[target >> block_bits]++] = target << block_bits | i;
    }
  }

  uint32_t run_start(int64_t source, int64_t block) const {
    return block == 0 ? 0 : run_ends(source * blocks + block - 1);
  }

  void collect_block(int64_t block) const {
    constexpr int64_t ahead = tuning::cpu_runs_ahead;
    I* __restrict__ q = &call.q(block * block_size);
    const int64_t count = smaller(block_size, call.n - block * block_size);
    // In order the hardware fetches the block quickly; at random it would wait for every line.
    std::memset(q, 0, count * sizeof(I));
    for (int64_t source = 0; source < blocks; ++source) {
      if (source + 2 * ahead < blocks) {
        prefetch(&run_ends((source + 2 * ahead) * blocks + block));
        const uint32_t* next = moves.data() + (source + ahead) * block_size;
        const uint32_t end = run_ends((source + ahead) * blocks + block);
        for (uint32_t i = run_start(source + ahead, block) / 16 * 16; i < end; i += 16) prefetch(next + i);
      }
      const uint32_t* __restrict__ run = moves.data() + source * block_size;
      const auto first = static_cast<I>(source * block_size + call.base);
      const uint32_t end = run_ends(source * blocks + block);
      for (uint32_t i = run_start(source, block); i < end; ++i) {
        q[run[i] >> block_bits] = first + static_cast<I>(run[i] % block_size);
      }
    }
  }
};

template <class I>
void scatter_range(const Inversion<I> call, int64_t first, int64_t end) {
  const I* __restrict__ p = call.p.data();
  I* __restrict__ q = call.q.data();
  for (int64_t i = first; i < end; ++i) {
    const auto place = call.place_of(p[i]);
    if (place < static_cast<decltype(place)>(call.n)) q[place] = static_cast<I>(i + call.base);
  }
}

#endif

}  // namespace

int64_t cpu_inversion_bytes(int64_t n) { return 4 * (n + run_table_size(n)); }

#if !MINIMOVE_ON_GPU

template <class I>
void invert_cpu(const Queue& queue, const Inversion<I>& call, char* scratch, const Method& method) {
  if (call.partitioned == nullptr) {
    const int64_t piece = ceil_div(call.n, queue.exec().concurrency());
    for_each(queue, "minimove::inverse_permutation::scatter_pieces", ceil_div(call.n, piece),
             [=](int64_t i) { scatter_range(call, i * piece, smaller(call.n, (i + 1) * piece)); });
    return;
  }
  const Choice<I> choice(call, Choice<I>::window_for(queue.exec(), call.n, method));
  for_each(queue, "minimove::inverse_permutation::choose", 1, [=](int64_t) {
    typename Choice<I>::Shared shared;
    *call.partitioned = choice.partitions(Group<tuning::choice_samples, 32>(), shared) ? 1 : 0;
  });
  auto* words = reinterpret_cast<uint32_t*>(scratch);
  const BlockedInversion<I> blocked{call, Span<uint32_t>(words, call.n),
                                    Span<uint32_t>(words + call.n, run_table_size(call.n)),
                                    ceil_div(call.n, block_size)};
  for_each(queue, "minimove::inverse_permutation::sort_blocks", blocked.blocks, [=](int64_t block) {
    if (call.partitions()) return blocked.sort_block(block);
    scatter_range(call, block * block_size, smaller(call.n, (block + 1) * block_size));
  });
  for_each(queue, "minimove::inverse_permutation::collect_blocks", blocked.blocks, [=](int64_t block) {
    if (call.partitions()) blocked.collect_block(block);
  });
}

template void invert_cpu(const Queue&, const Inversion<int32_t>&, char*, const Method&);
template void invert_cpu(const Queue&, const Inversion<int64_t>&, char*, const Method&);

#endif

}  // namespace minimove::detail
