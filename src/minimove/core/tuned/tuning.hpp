// The launch table: every constant that was chosen for speed. Kernels are given their values, and name no
// row. The baseline tier reads nothing here, since a vendor may patch this file.
#pragma once

#include "minimove/core/method.hpp"

namespace minimove::detail {

/// The shape of one kernel's launch.
struct LaunchShape {
  int threads;  ///< In a block.
  int items;    ///< What a thread has in flight: words, elements, 32-bit entries or slots.
  /// The second launch bound, which caps the registers: blocks on a multiprocessor. Keep it 1 for HIP,
  /// where Kokkos 3.4 refuses the launch if that many blocks do not fit in the shared memory.
  int resident;
};

struct GpuTuning {
  TuningInfo info;
  LaunchShape swap_words, swap_strided, scatter, partition;
  /// The product where columns are implied, and where x is gathered. Gathers do better with fewer warps.
  LaunchShape spmv_stream, spmv_gather;
};

// clang-format off
//                                         architecture     measured swap_words   swap_strided scatter      partition    spmv_stream   spmv_gather
inline constexpr GpuTuning hopper_tuning {{"NVIDIA Hopper", true},   {256, 2, 8}, {256, 1, 8}, {256, 4, 8}, {512, 8, 2}, {128, 4, 16}, {256, 6, 5}};
inline constexpr GpuTuning nvidia_tuning {{"other NVIDIA",  false},  {256, 2, 4}, {256, 2, 4}, {256, 4, 4}, {512, 8, 2}, {128, 4, 8},  {256, 6, 4}};
inline constexpr GpuTuning cdna_tuning   {{"AMD CDNA",      false},  {256, 2, 1}, {256, 4, 1}, {256, 4, 1}, {512, 8, 1}, {256, 4, 1},  {256, 4, 1}};
inline constexpr GpuTuning rdna_tuning   {{"AMD RDNA",      false},  {256, 2, 1}, {256, 4, 1}, {256, 4, 1}, {512, 8, 1}, {128, 4, 1},  {128, 4, 1}};

//                                          swap          direct     link  chunks       scatter  shares of the cache
//                                          all      each copy       run   count least  waves    streaming partition locality  panel
inline constexpr Thresholds gpu_thresholds {1 << 15, 256, 256 << 10, 1024, 16, 1 << 20, 4,       1.0 / 2,  1.0 / 2,  1.0 / 8,  1.0 / 3};
inline constexpr Thresholds cpu_thresholds {0,       16,  0,         0,    1,  0,       0,       1.0 / 2,  1.0 / 8,  1.0 / 32, 0};
// clang-format on

/// The row for this build at a lane count. A host back end steps through Hopper's and CDNA's.
constexpr GpuTuning gpu_tuning([[maybe_unused]] int lanes) {
#if defined(KOKKOS_ENABLE_HIP)
  return lanes == 64 ? cdna_tuning : rdna_tuning;
#elif defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_HOPPER90)
  return nvidia_tuning;
#else
  return lanes == 64 ? cdna_tuning : hopper_tuning;
#endif
}

/// The constants that are the same for every architecture.
namespace tuning {

inline constexpr int warp_block_threads = 256;  ///< A block of warps that work each on its own.

// Swap
inline constexpr int least_swap_bytes = 8;  ///< What a GPU thread has in flight of each vector.
inline constexpr int64_t cpu_swap_run = 4096;

// Transfer
inline constexpr int staging_slots = 4;
inline constexpr int64_t least_piece_words = 2048;      ///< A host thread's share of a chunk.
inline constexpr int64_t least_streaming_bytes = 4096;  ///< A run that is written past the cache.

// Inversion
inline constexpr int choice_threads = 512;
inline constexpr int choice_samples = 64;  ///< Stretches of p that are looked at.
inline constexpr int choice_stretch = 256;
inline constexpr int least_partitioned = 4 * choice_stretch;  ///< The choice needs several to look at.
inline constexpr int choice_misses = 16;  ///< The samples that must miss the cache, for p to be partitioned.
inline constexpr int choice_line_entries = 8;
inline constexpr int choice_windows = 16;  ///< A write is never local to one that is 1/16 of q away.
inline constexpr int gpu_tile_bits = 13;   ///< A tile of q is finished in shared memory.
inline constexpr int64_t cpu_runs_ahead = 6;

// Conversion. A GPU thread takes a sector's worth of one row; a CPU thread a few cache lines' worth of each
// slot.
struct ConversionShape {
  int64_t tile_rows, tile_slots;
  int64_t band;     ///< Neighbouring work items that take neighbouring rows.
  int64_t sharers;  ///< Work items that read one ELL row back.
  int64_t coo_run;
};
inline constexpr ConversionShape conversion =
    on_gpu ? ConversionShape{1, 8, 256, 8, 1} : ConversionShape{64, 8, 1, 1, 1024};

// A plan's slices
inline constexpr int wide_value_slot_divisor =
    2;  ///< 16-byte values get fewer slots in flight, for want of registers.
inline constexpr int cpu_slice_rows = 16;
inline constexpr int window_rows = 1024;   ///< Rows are sorted by length within a window.
inline constexpr int part_entries = 2048;  ///< The most entries of a long row that one slice takes.
inline constexpr int entries_to_sort_padding =
    8;  ///< A window is sorted if it has fewer entries to a padded slot.
inline constexpr int entries_to_split_padding = 4;  ///< With fewer still, a slice's rows get one each.
inline constexpr int split_gain = 2;  ///< But only if the padding is this many times the new slices' size.
inline constexpr int slice_cost_slots = 2;  ///< What a slice costs a CPU thread, beside its entries.
/// A row is short up to twice the mean, or up to a lane's share of all entries; each within these bounds.
inline constexpr int short_row_means = 2, short_row_most = 128, short_row_share_least = 24,
                     short_row_share_most = 64;
inline constexpr int busy_warps = 2;  ///< Rows for each resident warp, past which the mean counts.
inline constexpr int entries_to_gather_index =
    4;  ///< With fewer entries to a word of indices, x is gathered.

// A plan's panels
inline constexpr int most_panels = 8;
inline constexpr int least_panel_entries = 4;  ///< Of a mean row in each panel, which costs a pass over y.
inline constexpr int spread_samples = 4096, spread_row_least = 4, spread_row_most = 256;
inline constexpr int spread_parts = 4;  ///< A row is spread if its middle half spans 1/4 of the columns.

// A plan's transpose, products on a CPU, and new values
inline constexpr int sort_entries_a_lane = 4, sort_rows_a_warp = 4;
inline constexpr int cpu_transpose_threads = 16;  ///< Enough to be bound by memory.
inline constexpr int cpu_values_ahead_bytes = 2048, cpu_columns_ahead = 256;
inline constexpr LaunchShape update{256, 4, 1};

}  // namespace tuning
}  // namespace minimove::detail
