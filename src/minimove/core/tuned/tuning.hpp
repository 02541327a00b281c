// The constants that were chosen for speed, and are the same on every device. Those that a Method can change
// are in table.cpp. The baseline tier reads nothing here, since a vendor may patch this file.
#pragma once

#include "minimove/core/method.hpp"

namespace minimove::detail::tuning {

// Launches
inline constexpr int most_threads = 512;        ///< In a block.
inline constexpr int warp_block_threads = 256;  ///< A block of warps that work each on its own.
/// Limits on a thread's registers, which let an NVIDIA multiprocessor hold 2048, 1536, 1024, 768 and 512
/// threads.
inline constexpr int few_registers = 32, more_registers = 40, some_registers = 64, many_registers = 80,
                     ample_registers = 128;
inline constexpr int most_warp_shared_bytes = 16 << 10;  ///< On a host.
/// Two blocks must fit in an AMD compute unit's 64 KiB, each with the 4 KiB that Kokkos adds in a graph.
inline constexpr int most_block_shared_bytes = on_hip ? 24 << 10 : 32 << 10;

// Swap
inline constexpr int least_swap_bytes = 8;  ///< What a GPU thread has in flight of each vector.
inline constexpr int64_t cpu_swap_run = 4096;

// Transfer
inline constexpr int staging_slots = 4;
inline constexpr int64_t least_piece_words = 2048;      ///< A host thread's share of a chunk.
inline constexpr int64_t least_streaming_bytes = 4096;  ///< A run that is written past the cache.

// Inversion
inline constexpr int choice_samples = 64;  ///< Stretches of p that are looked at.
inline constexpr int choice_stretch = 256;
inline constexpr int least_partitioned = 4 * choice_stretch;  ///< The choice needs several to look at.
inline constexpr int choice_misses = 16;  ///< The samples that must miss the cache, for p to be partitioned.
inline constexpr int choice_line_entries = 8;
inline constexpr int choice_windows = 16;  ///< A write is never local to one that is 1/16 of q away.
inline constexpr int gpu_tile_bits = 13;   ///< A tile of q is finished in shared memory.
/// What a block sorts there at a time. A batch or a tile that is larger takes several rounds.
inline constexpr int sorting_bytes = on_hip ? 16 << 10 : 32 << 10;
inline constexpr int fine_pass_items = 8;  ///< More would not fit in a thread's registers.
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

/// An ELL part has more streams than a CPU can follow, so the analysis prefetches so many rows ahead.
inline constexpr int cpu_ell_rows_ahead = 64;

// A plan's diagonals
inline constexpr int cpu_slice_rows = 16;
inline constexpr int cpu_slice_rows_ahead = 256;  ///< How far along a diagonal a CPU prefetches x and y.
/// A slice may have this many slots to an entry; or the larger number, if the whole matrix then has the
/// first.
inline constexpr double usual_slots = 1.25, most_slots = 3;
inline constexpr int most_warp_slices = 8;
/// A row that slices leave to tasks costs as much as moving this many values.
inline constexpr int left_row_values = 16;
/// One lane works through a row alone, so it may have only its share of all entries, within these bounds.
inline constexpr int lane_entries_least = 8, lane_entries_most = 512;

// A plan's even rows
inline constexpr double most_even_slots = 1.2;  ///< To an entry.
inline constexpr int least_sharer_entries = 4, few_even_slots = 16;

// A plan's tasks
inline constexpr int gpu_task_rows = 256, cpu_task_rows = 1024;  ///< The most that the format holds.
inline constexpr int most_task_entries = 32768, most_part_steps = 16;
inline constexpr int sparse_row_entries = 3;  ///< With shorter rows on average, a task takes twice as many.
inline constexpr int task_row_room = 4;       ///< A task has room for at most this many times its mean rows.
inline constexpr int gpu_tasks_a_warp = 1, cpu_tasks_a_thread = 8;  ///< A smaller matrix gets smaller tasks.
inline constexpr int region_tasks = 16;                             ///< One thread cuts about so many tasks.
inline constexpr int cpu_group_rows = 8;        ///< Rows of one length that a CPU thread sums side by side.
inline constexpr int cpu_stretch_columns = 16;  ///< A CPU task prefetches x in stretches of so many.
inline constexpr int cpu_gathers_ahead = 48;    ///< With none, a wide one prefetches x this far ahead.
/// The lead of that slower task's streams. It is also the table's lead for a core whose L2 is this small, as
/// on Zen 3, where a longer one costs up to 5%.
inline constexpr int64_t cpu_short_prefetch_bytes = 2048, cpu_small_l2_bytes = 512 << 10;
/// With shorter rows than this, prefetching y costs more than it saves.
inline constexpr int cpu_entries_to_prefetch_y = 12;
inline constexpr int listing_run = on_gpu ? 4 : 1024;

// Several vectors
inline constexpr int pass_bytes = 256;  ///< Of a row of x, that one pass over the matrix takes.
/// For the rows of y that a warp writes together. Less on AMD, whose shared memory limits its blocks sooner.
inline constexpr int staged_bytes = on_hip ? 1536 : 3072;
/// The vectors of a pass, unless they lie row by row. More would crowd the caches.
inline constexpr int gpu_vectors_apart = 8, cpu_vectors_apart = 4;
/// A GPU first copies at least so many of those to lie row by row, if its tasks have this many entries to a
/// column. The copy then takes at most a quarter of the values' bytes.
inline constexpr int least_copied_vectors = 4, copied_column_entries = 4 * gpu_vectors_apart;
/// A plan that would outgrow this share of the CSR's bytes keeps no room for that copy.
inline constexpr double most_csr_share = 1.25;
inline constexpr int cpu_rows_ahead = 96;  ///< A CPU prefetches rows of x so many entries ahead.
/// Of the cache. A larger y is written past it. Where a pass of vectors that lie apart has a larger x and
/// scattered gathers, they go one at a time.
inline constexpr double cpu_crowding_share = 0.125;

// A plan's gathers
inline constexpr int gather_samples = 128, gather_stretch = 256;
/// Shares of the gathers in a stretch that need a new sector. Above the first they are arranged anew, and
/// above the second, vectors that lie apart go one at a time.
inline constexpr double scattered_share = 0.75, missing_share = 0.5;
inline constexpr int gather_gain_bytes = 4;  ///< What an entry saves when its gather hits, against a launch.
inline constexpr int most_far_panels = 8, most_near_panels = 16;
/// The entries of a mean row in each panel, which costs a pass over y.
inline constexpr int least_far_entries = 2, least_near_entries = 8;
inline constexpr int spread_parts = 4;  ///< A row is spread if its middle half spans 1/4 of the columns.
inline constexpr int hot_samples = 1 << 22, most_columns_an_entry = 2;
inline constexpr double least_hot_share = 0.25;  ///< Of the entries, in the columns that fit the near cache.
inline constexpr int most_cluster_rows = 128;
/// Clusters must leave this share of the gathers at most, with this many more for each row's place in y.
inline constexpr double cluster_share = 0.85, cluster_row_gathers = 1.5;

// A plan's transpose, and new values
inline constexpr int sort_entries_a_lane = 4, sort_rows_a_warp = 4;
inline constexpr int cpu_transpose_threads = 16;  ///< Enough to be bound by memory.
inline constexpr int update_threads = 256, update_items = 4;

}  // namespace minimove::detail::tuning
