// Launch parameters for each GPU architecture.
#pragma once

#include "minimove/core/kokkos.hpp"

namespace minimove::detail {

struct Tuning {
  const char* architecture;
  bool measured;  ///< False: the values are reasoned from the architecture, and have never been timed.
  int lanes;
  int stream_threads;     ///< Block size of swap and of the direct scatter.
  int swap_words;         ///< 16-byte words that a thread swaps.
  int strided_elements;   ///< Elements that a thread swaps when they are not contiguous.
  int scatter_elements;   ///< Entries that a thread scatters directly.
  int spmv_threads;       ///< Block size of the product.
  int spmv_slots;         ///< Slots of a slice that a lane has in flight.
  int spmv_resident;      ///< The product's second launch bound, which caps its registers.
  int partition_threads;  ///< Block size of the inversion's partition passes.
  int partition_items;    ///< Entries that a thread partitions.
};

// clang-format off
//                                      architecture    measured lanes stream swap strided scatter spmv slots resident partition items
inline constexpr Tuning hopper_tuning  {"NVIDIA Hopper", true,   32,   256,   1,   2,      4,      128, 4,    1,       512,      8};
inline constexpr Tuning nvidia_tuning  {"other NVIDIA",  false,  32,   256,   1,   2,      4,      128, 4,    1,       512,      8};
inline constexpr Tuning cdna_tuning    {"AMD CDNA",      false,  64,   256,   2,   4,      4,      256, 4,    1,       512,      8};
inline constexpr Tuning rdna_tuning    {"AMD RDNA",      false,  32,   256,   2,   4,      4,      128, 4,    1,       512,      8};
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
