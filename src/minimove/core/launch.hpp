// How the library's kernels are launched: on the caller's instance, or into a graph.
#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Graph.hpp>
#include <optional>
#include <vector>

#include "minimove/core/error.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/scalar.hpp"
#include "minimove/core/tuned/group.hpp"
#include "minimove/core/variant.hpp"

namespace minimove::detail {

// Before 4.2 a HIP graph only launches its kernels again, and each team kernel in it holds a lock that
// the next one waits for.
#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION < 40200
#define MINIMOVE_KOKKOS_GRAPHS 0
#else
#define MINIMOVE_KOKKOS_GRAPHS 1
#endif

struct Recording {
#if MINIMOVE_KOKKOS_GRAPHS
  std::optional<Kokkos::Experimental::GraphNodeRef<Exec>> last;
#endif
  /// Where there is no Kokkos graph, the launches are kept in a list.
  std::vector<std::function<void()>> launches;
  int64_t kernels = 0;
};

/// Throws DeviceError if HIP refused the launch just made. Kokkos does not ask, and before ROCm 7 the
/// next call of the runtime overwrites the answer. CUDA keeps it for the next fence.
#if defined(KOKKOS_ENABLE_HIP)
void check_launch(const char* label);
#else
inline void check_launch(const char*) {}
#endif

// Keeps a functor in the kernel's arguments; through constant memory a launch can wait for the last one.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>, Kokkos::LaunchBounds<256>, LightWeight>;
using HostRange = Kokkos::RangePolicy<HostExec, Kokkos::IndexType<int64_t>>;

// Kernels that take an Exec, and not a Queue, are never recorded and so are compiled only once.
template <class Policy, class Kernel>
void launch(const Exec&, const char* label, const Policy& policy, const Kernel& kernel) {
  Kokkos::parallel_for(label, policy, kernel);
  check_launch(label);
}

template <class Policy, class Kernel>
void launch(const Queue& queue, const char* label, Policy policy, Kernel kernel) {
  Recording* recording = queue.recording();
  if (recording == nullptr) return launch(queue.exec(), label, policy, kernel);
  ++recording->kernels;
#if MINIMOVE_KOKKOS_GRAPHS
  if (recording->last) {
    *recording->last =
        recording->last->then_parallel_for(std::string(label), std::move(policy), std::move(kernel));
    return;
  }
#endif
  recording->launches.emplace_back([=] { launch(policy.space(), label, policy, kernel); });
}

inline const Exec& exec_of(const Exec& exec) { return exec; }
inline const Exec& exec_of(const Queue& queue) { return queue.exec(); }

/// kernel(i) for i in [0, count).
template <class Where, class Kernel>
void for_each(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  constexpr int64_t most = int64_t{1} << 31;  // A HIP grid counts its work items in 32 bits.
  for (int64_t begin = 0; begin < count; begin += most) {
    launch(where, label, Range(exec_of(where), begin, smaller(count, begin + most)), kernel);
  }
}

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
  if (teams > 0) launch(where, label, Policy(exec_of(where), static_cast<int>(teams), Threads, 1), kernel);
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
template <int Lanes, int Threads = 256, int Resident = 1, class Where, class Kernel>
void for_each_warp(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  if constexpr (on_gpu) {
    const WarpKernel<Threads, Lanes, Kernel> warps{kernel, count};
    launch_teams<Threads, Resident>(where, label, ceil_div(count, Threads / Lanes), warps);
  } else {
    for_each_block<Lanes, Lanes>(where, label, count, kernel);
  }
}

/// Whether `variant` asks for the path that is written for CPUs.
inline bool takes_cpu_path(Variant variant) { return !on_gpu && variant == Variant::tuned; }

/// Throws for a value outside the enum, and on a GPU for a lane count that it does not have.
inline void require_variant(const char* routine, Variant variant) {
  if (variant == Variant::baseline || variant == Variant::tuned) return;
  if (variant != Variant::gpu32 && variant != Variant::gpu64) {
    throw InvalidValue(routine, "unknown variant ", static_cast<int>(variant));
  }
  const int lanes = variant == Variant::gpu32 ? 32 : 64;
  if (on_gpu && lanes != hardware_lanes) {
    throw NotImplemented(routine, "this GPU has ", hardware_lanes, " lanes, not ", lanes);
  }
}

/// Calls use(std::integral_constant<int, lanes>) with the lane count of a GPU-shaped variant.
template <class Use>
void with_lanes([[maybe_unused]] Variant variant, const Use& use) {
#if MINIMOVE_ON_GPU
  use(std::integral_constant<int, hardware_lanes>());
#else
  if (variant == Variant::gpu64) {
    use(std::integral_constant<int, 64>());
  } else {
    use(std::integral_constant<int, 32>());
  }
#endif
}

/// Replaces sizes by their exclusive prefix sums and returns the total. Blocks.
int64_t exclusive_scan(const Exec& exec, const char* label, const Span<int64_t>& sizes);

}  // namespace minimove::detail
