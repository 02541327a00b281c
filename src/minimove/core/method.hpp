// How a call is carried out. Most callers leave it out, or give a Variant.
#pragma once

#include <optional>

#include "minimove/core/kokkos.hpp"
#include "minimove/core/variant.hpp"

namespace minimove {

/// The kind of processor that an algorithm is written for. A host back end can step through a GPU's.
enum class Processor { cpu, gpu };

struct DeviceTraits {
  int multiprocessors;     ///< Or host threads.
  int64_t resident_lanes;  ///< Threads that the device runs at once.
  int64_t cache_bytes;     ///< A GPU's last-level cache, or one of a CPU's.
  int dies = 1;            ///< Each has an L2 of its own, and they take a grid's blocks in turn.
  bool shares_host_memory = false;
  bool addresses_pageable = false;  ///< Its kernels reach the host's pageable memory where that lies.
};

/// Where the tuned tier changes from one path to another. Any values give right results.
struct Thresholds {
  /// A swap of fewer elements in all, or of shorter vectors, takes the baseline's cheaper launch.
  int64_t swap_elements, swap_length;
  /// Up to this size a contiguous transfer is left to the runtime, without waking the host threads.
  int64_t direct_copy_bytes;
  /// Shorter runs waste most of the link, and are packed even if they lie in pinned memory.
  int64_t link_run_bytes;
  /// Nothing overlaps a transfer's first chunk or its last, so it is cut into this many, of at least this
  /// size.
  int64_t chunks, least_chunk_bytes;
  /// An inversion that fills the device fewer times than this takes the baseline's cheaper launch.
  int64_t scatter_waves;
  /// The next four are shares of the cache.
  double streaming_share;  ///< A larger host copy writes past the cache.
  double partition_share;  ///< A larger inversion may be partitioned.
  double locality_share;   ///< Writes that lie this near each other stay in the cache.
  double panel_share;      ///< What one panel of x may take; 0 for a single panel.
  /// The part of x that stays in the cache nearest a multiprocessor; 0 to make no plan for that cache.
  int64_t near_cache_bytes;
  /// What the device could have moved in the time of one more launch.
  int64_t launch_bytes;
  /// Pinned runs of at least this length go by the copy engine, and shorter ones by a kernel.
  int64_t engine_run_bytes;
  int64_t staging_bytes;   ///< The pinned memory of a TransferWorkspace that is given no size.
  int64_t prefetch_bytes;  ///< How far a CPU thread prefetches ahead in a stream.
  /// A GPU's host threads write a smaller chunk past their caches, from which the link would be slow to take
  /// it.
  int64_t streaming_chunk_bytes;
  /// A kernel copies contiguous host memory: 0 never, 1 on a GPU that shares the host's memory, and 2 always.
  int64_t kernel_copies;
  /// What one gather brings into the cache.
  int64_t gather_bytes;
  /// On an AMD GPU, a swap of more than this share of the cache goes past it.
  double swap_streaming_share;
};

struct LaunchShape {
  int64_t threads;  ///< In a block: a multiple of 64, up to 512.
  int64_t items;    ///< What a thread has in flight. A kernel takes the nearest count that it was built for.
};

/// How the tuned tier's kernels are launched.
struct Shapes {
  LaunchShape swap_words, swap_strided, scatter, diagonals;
  int64_t inversion_blocks,
      inversion_items;              ///< For each multiprocessor, and each thread, where it may partition.
  int64_t warp_slots;               ///< About how many slots of diagonals a warp takes.
  int64_t task_threads;             ///< In a block of the product's irregular rows.
  int64_t task_entries, task_rows;  ///< The most that one warp or CPU thread takes at a time.
  int64_t die_blocks;               ///< How many consecutive blocks of a product go to one die.
};

class Method {
 public:
  /// The fastest that the back end has.
  Method() : Method(has_tuned ? Variant::tuned : Variant::baseline) {}
  Method(Variant variant);  // NOLINT(google-explicit-constructor)

  /// The one that it was made from.
  Variant variant() const { return variant_; }
  bool tuned() const { return variant_ != Variant::baseline; }

  Processor processor;
  int lanes;                           ///< In a warp: 32 or 64 for a GPU, and 1 for a CPU.
  std::optional<DeviceTraits> device;  ///< If not given, those of the device that the call runs on.
  Thresholds thresholds;               ///< At first, those of the launch table.
  Shapes shapes;                       ///< The same. core/tuning.hpp sets both from measurements.

 private:
  Variant variant_;
};

namespace detail {

/// Throws for a Variant outside the enum, and for a method that this build or device does not have.
void require_method(const char* routine, const Method& method);

const DeviceTraits& traits_of(const Method& method, const Exec& exec);

// The tuned tier defines these two.
void take_table_row(Method& method);
TuningInfo table_info();

}  // namespace detail
}  // namespace minimove
