// Launch parameters for each GPU architecture.
#pragma once

#include "minimove/core/kokkos.hpp"

namespace minimove::detail {

/// The shape of one kernel's launch.
struct LaunchShape {
  int threads;  ///< In a block.
  int items;    ///< What a thread has in flight: words, elements, 32-bit entries or slots.
  /// The second launch bound, which caps the registers: blocks on a multiprocessor. Keep it 1 for HIP,
  /// where Kokkos 3.4 refuses the launch if that many blocks do not fit in the shared memory.
  int resident;
};

struct Tuning {
  const char* architecture;
  bool measured;  ///< False: the values are reasoned from the architecture, and have never been timed.
  LaunchShape swap_words, swap_strided, scatter, partition;
  /// The product where columns are implied, and where x is gathered. Gathers do better with fewer warps.
  LaunchShape spmv_stream, spmv_gather;
};

// clang-format off
//                                     architecture     measured swap_words   swap_strided scatter      partition    spmv_stream   spmv_gather
inline constexpr Tuning hopper_tuning {"NVIDIA Hopper", true,    {256, 2, 8}, {256, 1, 8}, {256, 4, 8}, {512, 8, 2}, {128, 4, 16}, {256, 6, 5}};
inline constexpr Tuning nvidia_tuning {"other NVIDIA",  false,   {256, 2, 4}, {256, 2, 4}, {256, 4, 4}, {512, 8, 2}, {128, 4, 8},  {256, 6, 4}};
inline constexpr Tuning cdna_tuning   {"AMD CDNA",      false,   {256, 2, 1}, {256, 4, 1}, {256, 4, 1}, {512, 8, 1}, {256, 4, 1},  {256, 4, 1}};
inline constexpr Tuning rdna_tuning   {"AMD RDNA",      false,   {256, 2, 1}, {256, 4, 1}, {256, 4, 1}, {512, 8, 1}, {128, 4, 1},  {128, 4, 1}};
// clang-format on

/// The row for this build at a lane count. A host back end steps through Hopper's and CDNA's.
constexpr Tuning tuning_for([[maybe_unused]] int lanes) {
#if defined(KOKKOS_ENABLE_HIP)
  return lanes == 64 ? cdna_tuning : rdna_tuning;
#elif defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_HOPPER90)
  return nvidia_tuning;
#else
  return lanes == 64 ? cdna_tuning : hopper_tuning;
#endif
}

template <int Lanes>
inline constexpr Tuning tuning = tuning_for(Lanes);

}  // namespace minimove::detail
