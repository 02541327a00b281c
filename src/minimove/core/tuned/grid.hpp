// Launching a grid of GPU blocks.
#pragma once

#include <algorithm>

#include "minimove/core/gpu_api.hpp"
#include "minimove/core/launch.hpp"
#include "minimove/core/tuned/lanes.hpp"
#include "minimove/core/tuned/tuning.hpp"

namespace minimove::detail {

struct Grid {
  int64_t blocks, threads, shared_bytes;
  bool early = true;  ///< Whether its blocks may be placed while the grid before it ends.
};

/// The second launch bound, which caps a thread's registers.
constexpr int resident_blocks([[maybe_unused]] int threads, [[maybe_unused]] int registers) {
#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ARCH_HOPPER90)
  return (64 << 10) / registers / threads;
#elif defined(KOKKOS_ENABLE_CUDA)
  return smaller(1024, (64 << 10) / registers) / threads;  // Some hold no more than 1024 threads.
#else
  // HIP counts the warps of each of a compute unit's four parts. On CDNA, these make room for two blocks.
  return hardware_lanes == 64 ? larger(1, 2 * threads / 64 / 4) : 1;
#endif
}

#if MINIMOVE_GPU_RUNTIME

template <int Threads, int Resident, class Kernel>
__global__ __launch_bounds__(Threads, Resident) void run_block(const Kernel kernel) {
  follow_earlier_grid();
  kernel(blockIdx.x, threadIdx.y, blockDim.y);
}

/// On Hopper the grid is set up while the one before it ends, which hides most of the gap between them.
inline auto start_grid(const void* entry, const Grid& grid, void** arguments, const Exec& exec) {
  // The threads lie along y, since HIP counts those along x of the whole grid in 32 bits.
  const dim3 blocks(grid.blocks), threads(1, grid.threads);
#if defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ARCH_HOPPER90)
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = grid.early ? 1 : 0;
  const cudaLaunchConfig_t launch{blocks,          threads, static_cast<size_t>(grid.shared_bytes),
                                  stream_of(exec), &early,  1};
  return cudaLaunchKernelExC(&launch, entry, arguments);
#else
  return MINIMOVE_GPU(LaunchKernel)(entry, blocks, threads, arguments, grid.shared_bytes, stream_of(exec));
#endif
}

template <class Kernel>
struct RunTeam {
  Kernel kernel;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    kernel(team.league_rank(), unhoisted(team.team_rank()), team.team_size());
  }
};

/// kernel(block, thread, threads in a block), on the instance's own stream. A parallel_for works out the
/// kernel's occupancy at every launch, which is a good part of a small call, so this one goes to the runtime
/// itself. Kokkos Tools see it all the same.
template <int Threads, int Registers, class Kernel>
void launch_grid(const Exec& exec, const char* label, const Grid& grid, Kernel kernel) {
  if (grid.blocks <= 0) return;
  if (grid.blocks > INT32_MAX)
    throw InvalidSize("launch", label, " needs ", grid.blocks, " blocks, which no grid holds");
  const bool watched = Kokkos::Profiling::profileLibraryLoaded();
  uint64_t id = 0;
  if (watched)
    Kokkos::Profiling::beginParallelFor(label, Kokkos::Profiling::Experimental::device_id(exec), &id);
  MINIMOVE_GPU_CALL(SetDevice, device_of(exec));  // As each of Kokkos's own calls does.
  void (*entry)(Kernel) = run_block<Threads, resident_blocks(Threads, Registers), Kernel>;
  void* arguments[] = {&kernel};
  const auto status = start_grid(reinterpret_cast<const void*>(entry), grid, arguments, exec);
  if (watched) Kokkos::Profiling::endParallelFor(id);
  check_gpu(status, label);
}

/// The same, or a node of the graph that is being recorded.
template <int Threads, int Registers, class Kernel>
void launch_grid(const Queue& queue, const char* label, const Grid& grid, const Kernel& kernel) {
  if (queue.recording() == nullptr || grid.blocks <= 0 || grid.blocks > INT32_MAX)
    return launch_grid<Threads, Registers>(queue.exec(), label, grid, kernel);
  using Bounds = Kokkos::LaunchBounds<Threads, resident_blocks(Threads, Registers)>;
  Kokkos::TeamPolicy<Exec, Bounds, LightWeight> teams(queue.exec(), static_cast<int>(grid.blocks),
                                                      static_cast<int>(grid.threads), 1);
  teams.set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(grid.shared_bytes)));
  queue.record(label, teams, RunTeam<Kernel>{kernel});
}

#else

/// A host back end steps through the blocks instead.
template <int Threads, int Registers, class Where, class Kernel>
void launch_grid(const Where& where, const char* label, const Grid& grid, const Kernel& kernel);

#endif

}  // namespace minimove::detail
