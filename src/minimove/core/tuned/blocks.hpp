// Launching the kernels that are written for blocks and warps.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/core/tuned/group.hpp"
#include "minimove/core/tuned/tuning.hpp"

namespace minimove::detail {

template <int Threads, int Lanes, class Kernel>
struct BlockKernel {
  Kernel kernel;
#if MINIMOVE_ON_GPU
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    kernel(Group<Threads, Lanes>(team.team_rank()), team.league_rank());
  }
#else
  void operator()(int64_t block) const { kernel(Group<Threads, Lanes>(), block); }
#endif
};

template <int Threads, int Resident, class Where, class Kernel>
void launch_teams(const Where& where, const char* label, int64_t teams, const Kernel& kernel) {
  if (teams > INT32_MAX) throw InvalidSize("launch", label, " needs ", teams, " blocks, which no grid holds");
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Threads, Resident>, LightWeight>;
  if (teams <= 0) return;
  launch(where, label, Policy(exec_of(where), static_cast<int>(teams), Threads, 1), kernel);
  check_launch(label);
}

/// kernel(Group<Threads, Lanes>, block) for block in [0, count).
/// Resident is the second launch bound: see LaunchShape.
template <int Threads, int Lanes, int Resident = 1, class Where, class Kernel>
void for_each_block(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  const BlockKernel<Threads, Lanes, Kernel> blocks{kernel};
  if constexpr (on_gpu) {
    launch_teams<Threads, Resident>(where, label, count, blocks);
  } else {
    for_each(where, label, count, blocks);
  }
}

template <int Threads, int Lanes, class Kernel>
struct WarpKernel {
  Kernel kernel;
  int64_t count;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const unsigned thread = team.team_rank();
    const int64_t warp = int64_t{team.league_rank()} * (Threads / Lanes) + thread / Lanes;
    if (warp < count) kernel(Warp<Lanes>(static_cast<int>(thread % Lanes)), warp);
  }
};

/// kernel(Warp<Lanes>, warp) for warp in [0, count).
template <int Lanes, int Threads = tuning::warp_block_threads, int Resident = 1, class Where, class Kernel>
void for_each_warp(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  if constexpr (on_gpu) {
    const WarpKernel<Threads, Lanes, Kernel> warps{kernel, count};
    launch_teams<Threads, Resident>(where, label, ceil_div(count, Threads / Lanes), warps);
  } else {
    for_each_block<Lanes, Lanes>(where, label, count, kernel);
  }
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
