// The vendors' intrinsics for the lanes of a warp, each with a CUDA, a HIP and a portable form.
#pragma once

#include "minimove/core/tuned/intrinsics.hpp"

namespace minimove::detail {

/// A value made of move(word) for each of its 32-bit words.
template <class T, class Move>
KOKKOS_FORCEINLINE_FUNCTION T move_words(T value, const Move& move) {
  int words[sizeof(T) / 4];
  memcpy(words, static_cast<const void*>(&value), sizeof value);
  MINIMOVE_UNROLL
  for (int& word : words) word = move(word);
  memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// The value that `lane` of this warp holds. Every lane of the warp must call it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle(T value, [[maybe_unused]] int lane) {
#if MINIMOVE_DEVICE_PASS
  if constexpr (std::is_arithmetic_v<T>) {
#if defined(__CUDA_ARCH__)
    return __shfl_sync(~0U, value, lane);
#else
    return __shfl(value, lane);
#endif
  } else {
    return move_words(value, [&](int word) { return shuffle(word, lane); });
  }
#else
  return value;
#endif
}

#if defined(__HIP_DEVICE_COMPILE__)
// A shuffle goes through the shared-memory unit. These moves stay in the vector unit.

/// A DPP move within each row of 16 lanes. A lane that has no source gets 0.
template <int Control, class T>
KOKKOS_FORCEINLINE_FUNCTION T move_in_row(T value) {
  return move_words(value,
                    [](int word) { return __builtin_amdgcn_update_dpp(0, word, Control, 0xF, 0xF, true); });
}
inline constexpr int row_lanes = 16;
inline constexpr int swap_neighbours = 0xB1, swap_pairs = 0x4E, mirror_halves = 0x141, mirror_row = 0x140,
                     shift_up = 0x110;
#endif

/// A shuffle from one lane, which is the same for all.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_lane(T value, int lane) {
#if defined(__HIP_DEVICE_COMPILE__)
  return move_words(value, [&](int word) { return __builtin_amdgcn_readlane(word, lane); });
#else
  return shuffle(value, lane);
#endif
}

/// Combines the values of all lanes in a fixed order, and gives each the result.
template <int Lanes, class T, class Combine>
KOKKOS_FORCEINLINE_FUNCTION T combine_lanes(T value, [[maybe_unused]] int lane, const Combine& combine) {
#if defined(__HIP_DEVICE_COMPILE__)
  value = combine(value, move_in_row<swap_neighbours>(value));
  value = combine(value, move_in_row<swap_pairs>(value));
  value = combine(value, move_in_row<mirror_halves>(value));
  value = combine(value, move_in_row<mirror_row>(value));
  T all = read_lane(value, 0);
  MINIMOVE_UNROLL
  for (int first = row_lanes; first < Lanes; first += row_lanes) all = combine(all, read_lane(value, first));
  return all;
#else
  MINIMOVE_UNROLL
  for (int step = Lanes / 2; step > 0; step /= 2) value = combine(value, shuffle(value, lane ^ step));
  return value;
#endif
}

/// The sum of this lane's value and those of the lower lanes.
template <int Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_up_to_lane(T value, int lane) {
#if defined(__HIP_DEVICE_COMPILE__)
  value += move_in_row<shift_up + 1>(value);
  value += move_in_row<shift_up + 2>(value);
  value += move_in_row<shift_up + 4>(value);
  value += move_in_row<shift_up + 8>(value);
  const T in_row = value;
  MINIMOVE_UNROLL
  for (int first = row_lanes; first < Lanes; first += row_lanes) {
    const T lower = read_lane(in_row, first - 1);
    if (lane >= first) value += lower;
  }
#else
  MINIMOVE_UNROLL
  for (int step = 1; step < Lanes; step *= 2) {
    const T lower = shuffle(value, (lane - step) & (Lanes - 1));
    if (lane >= step) value += lower;
  }
#endif
  return value;
}

/// Tells the compiler that every lane of this warp has the same value, which then needs no register a lane.
KOKKOS_FORCEINLINE_FUNCTION unsigned same_in_warp(unsigned value) {
#if defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_readfirstlane(value);
#else
  return shuffle(value, 0);
#endif
}

/// The same value, of which the compiler then knows nothing, and so hoists nothing out of a loop.
KOKKOS_FORCEINLINE_FUNCTION unsigned opaque(unsigned value) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(value));
#elif defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// That for HIP alone, whose compiler would hoist so much out of Kokkos's loop over teams that it spills.
KOKKOS_FORCEINLINE_FUNCTION unsigned unhoisted(unsigned value) { return on_hip ? opaque(value) : value; }

/// One bit for each lane of this warp whose `vote` is true.
KOKKOS_FORCEINLINE_FUNCTION uint64_t ballot(bool vote) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, vote);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __ballot(vote);
#else
  return vote ? 1 : 0;
#endif
}

/// A bit for each lane of a warp.
template <int Lanes>
using LaneMask = std::conditional_t<(Lanes > 32), uint64_t, uint32_t>;

template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION int count_ones(Mask mask) {
#if MINIMOVE_DEVICE_PASS
  return sizeof(Mask) == 8 ? __popcll(mask) : __popc(static_cast<unsigned>(mask));
#else
  return __builtin_popcountll(mask);
#endif
}

/// How many of the bits below `place` are set.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION int ones_below(Mask mask, int place) {
  const Mask below = mask & ((Mask{1} << place) - 1);
#if defined(__HIP_DEVICE_COMPILE__) && MINIMOVE_FOR_EMULATOR
  // The halves are kept apart, since AMD's emulator drops the addend of a vector count of bits.
  if constexpr (sizeof(Mask) == 8) return unhoisted(__popc(below)) + unhoisted(__popc(below >> 32));
#endif
  return count_ones(below);
}

/// The same below this thread's own `lane`, for which AMD has instructions.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION int lanes_below(Mask mask, [[maybe_unused]] int lane) {
#if defined(__HIP_DEVICE_COMPILE__)
  const unsigned low = __builtin_amdgcn_mbcnt_lo(static_cast<unsigned>(mask), 0);
  if constexpr (sizeof(Mask) == 8) return __builtin_amdgcn_mbcnt_hi(mask >> 32, low);
  return low;
#else
  return ones_below(mask, lane);
#endif
}

/// What a warp's lanes have written to shared memory, all of them may then read.
KOKKOS_FORCEINLINE_FUNCTION void warp_barrier() {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

}  // namespace minimove::detail
