// The plain launches, which both tiers share.
#pragma once

#include "minimove/core/error.hpp"
#include "minimove/core/queue.hpp"
#include "minimove/core/scalar.hpp"

namespace minimove::detail {

// Keeps a functor in the kernel's arguments; through constant memory a launch can wait for the last one.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// The policy of every baseline kernel: a range of 64-bit indices on an instance.
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>, Kokkos::LaunchBounds<256>, LightWeight>;
using HostRange = Kokkos::RangePolicy<HostExec, Kokkos::IndexType<int64_t>>;

/// Throws DeviceError if HIP refused the launch just made. Kokkos does not ask, and before ROCm 7 the
/// next call of the runtime overwrites the answer. CUDA keeps it for the next fence.
#if defined(KOKKOS_ENABLE_HIP) && MINIMOVE_GPU_RUNTIME
void check_launch(const char* label);
#else
inline void check_launch(const char*) {}
#endif

// Kernels that take an Exec, and not a Queue, are never recorded and so are compiled only once.
template <class Policy, class Kernel>
void launch(const Exec&, const char* label, const Policy& policy, const Kernel& kernel) {
  Kokkos::parallel_for(label, policy, kernel);
}

template <class Policy, class Kernel>
void launch(const Queue& queue, const char* label, const Policy& policy, const Kernel& kernel) {
  queue.parallel_for(label, policy, kernel);
}

inline const Exec& exec_of(const Exec& exec) { return exec; }
inline const Exec& exec_of(const Queue& queue) { return queue.exec(); }

/// Calls launch_one(Range) for [0, count): once, unless that is more than a grid holds.
template <class Launch>
void in_ranges(const Exec& exec, const char* label, int64_t count, const Launch& launch_one) {
  constexpr int64_t most = int64_t{1} << 31;  // A HIP grid counts its work items in 32 bits.
  for (int64_t begin = 0; begin < count; begin += most) {
    launch_one(Range(exec, begin, smaller(count, begin + most)));
    check_launch(label);
  }
}

/// kernel(i) for i in [0, count).
template <class Where, class Kernel>
void for_each(const Where& where, const char* label, int64_t count, const Kernel& kernel) {
  in_ranges(exec_of(where), label, count, [&](const Range& items) { launch(where, label, items, kernel); });
}

}  // namespace minimove::detail
