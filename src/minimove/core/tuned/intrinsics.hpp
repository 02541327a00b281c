// The vendors' intrinsics for memory, each with a CUDA, a HIP and a portable form. lanes.hpp has the rest.
#pragma once

#include <cstring>

#include "minimove/core/kokkos.hpp"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define MINIMOVE_DEVICE_PASS 1
#define MINIMOVE_UNROLL _Pragma("unroll")
#define MINIMOVE_NO_UNROLL _Pragma("unroll 1")
#else
#define MINIMOVE_DEVICE_PASS 0
#define MINIMOVE_UNROLL
#define MINIMOVE_NO_UNROLL
#endif

#if !MINIMOVE_DEVICE_PASS && defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace minimove::detail {

/// For the start of a kernel that may have been launched early: waits until the kernel before it has ended
/// and its writes can be seen, and lets the next be launched in the same way.
KOKKOS_FORCEINLINE_FUNCTION void follow_earlier_grid() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Bytes that move in one aligned access, whatever type they really have.
template <int Bytes>
struct __attribute__((aligned(Bytes), may_alias)) Word {
#if defined(KOKKOS_ENABLE_HIP)
  // Copied as a vector: what is only ever copied as bytes, HIP's compiler keeps in scratch memory.
  std::conditional_t<(Bytes >= 4), uint32_t, unsigned char> part __attribute__((vector_size(Bytes)));
  Word() = default;
  KOKKOS_FORCEINLINE_FUNCTION Word(const Word& other) : part(other.part) {}
  KOKKOS_FORCEINLINE_FUNCTION Word& operator=(const Word& other) {
    part = other.part;
    return *this;
  }
#else
  std::conditional_t<(Bytes >= 4), uint32_t, unsigned char> part[Bytes >= 4 ? Bytes / 4 : Bytes];
#endif
};

#if defined(__CUDA_ARCH__)
/// The type of this size that the cache intrinsics take.
template <int Bytes>
using Bits = std::conditional_t<
    Bytes == 16, uint4,
    std::conditional_t<Bytes == 8, uint2,
                       std::conditional_t<Bytes == 4, unsigned,
                                          std::conditional_t<Bytes == 2, unsigned short, unsigned char>>>>;
#elif defined(__HIP_DEVICE_COMPILE__)
template <int Bytes>
struct BitsOf {
  using Type __attribute__((vector_size(Bytes), aligned(4), may_alias)) = uint32_t;
};
template <int Bytes>
using Bits = typename BitsOf<Bytes>::Type;
#endif

/// Loads read-only data that is used once, so that it does not push reused data out of the caches.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_streaming(const T* address) {
#if defined(__CUDA_ARCH__)
  if constexpr (alignof(T) == sizeof(T)) {
    const auto bits = __ldcs(reinterpret_cast<const Bits<sizeof(T)>*>(address));
    T value;
    memcpy(&value, &bits, sizeof(T));
    return value;
  } else {
    return *address;
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (std::is_arithmetic_v<T>) {
    return __builtin_nontemporal_load(address);
  } else {
    const auto bits = __builtin_nontemporal_load(reinterpret_cast<const Bits<sizeof(T)>*>(address));
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
  }
#else
  return *address;
#endif
}

/// The same for `Count` neighbouring elements, in one access. `address` is a multiple of their size.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION void load_streaming(const void* address, T* elements) {
  constexpr int bytes = Count * sizeof(T);
#if defined(__CUDA_ARCH__)
  const auto bits = __ldcs(static_cast<const Bits<bytes>*>(address));
  memcpy(elements, &bits, bytes);
#elif defined(__HIP_DEVICE_COMPILE__)
  const auto bits = __builtin_nontemporal_load(static_cast<const Bits<bytes>*>(address));
  __builtin_memcpy(static_cast<void*>(elements), &bits, bytes);
#else
  std::memcpy(static_cast<void*>(elements), address, bytes);
#endif
}

/// Stores what this kernel will not read again.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_streaming(T* address, T value) {
#if defined(__CUDA_ARCH__)
  if constexpr (alignof(T) == sizeof(T)) {
    Bits<sizeof(T)> bits;
    memcpy(&bits, &value, sizeof(T));
    __stcs(reinterpret_cast<Bits<sizeof(T)>*>(address), bits);
    return;
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  Bits<sizeof(T)> bits;
  __builtin_memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
  return __builtin_nontemporal_store(bits, reinterpret_cast<Bits<sizeof(T)>*>(address));
#endif
  *address = value;
}

/// Loads what no thread writes while the kernel runs, so that the load may be moved before a store.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_constant(const T* address) {
#if defined(__CUDA_ARCH__)
  if constexpr (alignof(T) == sizeof(T)) {
    const auto bits = __ldg(reinterpret_cast<const Bits<sizeof(T)>*>(address));
    T value;
    memcpy(&value, &bits, sizeof(T));
    return value;
  }
#endif
  return *address;
}

/// Loads what earlier kernels may have written. One that is launched early has begun by then, so that is not
/// constant to it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_input(const T* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (alignof(T) == sizeof(T)) {
    const auto bits = __ldca(reinterpret_cast<const Bits<sizeof(T)>*>(address));
    T value;
    memcpy(&value, &bits, sizeof(T));
    return value;
  }
#endif
  return load_constant(address);
}

/// Loads a counter that other blocks add to.
KOKKOS_FORCEINLINE_FUNCTION uint32_t load_counter(const uint32_t* counter) {
#if MINIMOVE_DEVICE_PASS
  return *static_cast<const volatile uint32_t*>(counter);
#else
  return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
#endif
}

// Warps of different blocks hand on values by these four, in their order. On an AMD GPU a fence would write
// back a die's whole L2, so there each word goes by an atomic access of its own.

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void publish(T* address, const T& value) {
#if defined(__HIP_DEVICE_COMPILE__)
  uint32_t words[sizeof(T) / 4], before = 0;
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  MINIMOVE_UNROLL
  for (unsigned k = 0; k < sizeof(T) / 4; ++k)
    before |= __hip_atomic_exchange(reinterpret_cast<uint32_t*>(address) + k, words[k], __ATOMIC_RELAXED,
                                    __HIP_MEMORY_SCOPE_AGENT);
  asm volatile("" : : "v"(before) : "memory");  // Once the old words have come, the new ones are in place.
#else
  *address = value;
#endif
}

/// Adds 1 to a counter, after all that this warp has published. Unlike a fence, it leaves a GPU's L1 as it
/// is.
KOKKOS_FORCEINLINE_FUNCTION uint32_t arrive(uint32_t* counter) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  uint32_t before;
  asm volatile("atom.release.gpu.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(counter) : "memory");
  return before;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __hip_atomic_fetch_add(counter, 1U, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  Kokkos::memory_fence();
  return Kokkos::atomic_fetch_add(counter, 1U);
#endif
}

/// For the warp that arrive() has told is the last.
KOKKOS_FORCEINLINE_FUNCTION void see_arrivals() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" ::: "memory");
#else
  Kokkos::memory_fence();
#endif
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_published(const T* address) {
#if defined(__HIP_DEVICE_COMPILE__)
  uint32_t words[sizeof(T) / 4];
  MINIMOVE_UNROLL
  for (unsigned k = 0; k < sizeof(T) / 4; ++k)
    words[k] = __hip_atomic_load(reinterpret_cast<const uint32_t*>(address) + k, __ATOMIC_RELAXED,
                                 __HIP_MEMORY_SCOPE_AGENT);
  T value;
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
#else
  return *address;
#endif
}

/// Exchanges two elements without keeping them in a GPU's L1, which slows stores to part of a sector.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void exchange_past_l1(T& a, T& b) {
#if defined(__CUDA_ARCH__)
  if constexpr (alignof(T) == sizeof(T)) {
    auto* first = reinterpret_cast<Bits<sizeof(T)>*>(&a);
    auto* second = reinterpret_cast<Bits<sizeof(T)>*>(&b);
    const auto from_a = __ldcg(first);
    const auto from_b = __ldcg(second);
    // A store that overtakes the load of its own sector costs 15% on Hopper, so both wait for both loads,
    // through an offset that the compiler cannot know to be 0.
    unsigned part_a, part_b;
    memcpy(&part_a, &from_a, 4);
    memcpy(&part_b, &from_b, 4);
    const unsigned none = part_a & part_b & blockIdx.z;
    __stcg(first + none, from_b);
    __stcg(second + none, from_a);
    return;
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  const T from_a = load_streaming(&a), from_b = load_streaming(&b);
  store_streaming(&a, from_b);
  return store_streaming(&b, from_a);
#endif
  const T held = a;
  a = b;
  b = held;
}

KOKKOS_FORCEINLINE_FUNCTION void block_barrier() {
#if MINIMOVE_DEVICE_PASS
  __syncthreads();
#endif
}

/// Fetch-and-add on a block's shared memory. On a host, one thread runs the whole block.
KOKKOS_FORCEINLINE_FUNCTION uint32_t shared_fetch_add(uint32_t* counter, uint32_t amount) {
#if defined(__HIP_DEVICE_COMPILE__) && MINIMOVE_FOR_EMULATOR
  uint32_t before = atomicAdd(counter, amount);
  asm volatile("" : "+v"(before));  // AMD's emulator overwrites a register if the addition has no result.
  return before;
#elif MINIMOVE_DEVICE_PASS
  return atomicAdd(counter, amount);
#else
  *counter += amount;
  return *counter - amount;
#endif
}

/// Calls `use` with a block's shared memory. Declared statically, unlike team scratch, it lets the
/// compiler use the shared address space's own instructions.
template <class Shared, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_shared(const Use& use) {
#if MINIMOVE_DEVICE_PASS
  __shared__ Shared shared;
#else
  Shared shared;
#endif
  use(shared);
}

/// The shared memory whose size the launch gave. A host has none.
KOKKOS_FORCEINLINE_FUNCTION void* launch_shared() {
#if MINIMOVE_DEVICE_PASS
  extern __shared__ uint4 minimove_launch_shared[];
  return minimove_launch_shared;
#else
  return nullptr;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if !MINIMOVE_DEVICE_PASS
  __builtin_prefetch(address);
#endif
}

/// Into the second-level cache, which leaves the first and its few buffers to the gathers.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_far([[maybe_unused]] const void* address) {
#if !MINIMOVE_DEVICE_PASS
  __builtin_prefetch(address, 0, 2);
#endif
}

/// Writes an aligned line of 64 bytes past a host's caches, which spares reading it first. Other threads see
/// it after end_streaming().
__attribute__((always_inline)) inline void stream_line(void* to, const void* from) {
#if !MINIMOVE_DEVICE_PASS && defined(__SSE2__)
  for (int i = 0; i < 4; ++i)
    _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
#else
  std::memcpy(to, from, 64);
#endif
}

inline void end_streaming() {
#if !MINIMOVE_DEVICE_PASS && defined(__SSE2__)
  _mm_sfence();
#endif
}

/// A host memcpy that streams its whole lines.
inline void copy_streaming(void* to, const void* from, size_t bytes) {
  constexpr size_t line = 64;
  size_t done = 0;
  if (const size_t head = -reinterpret_cast<std::uintptr_t>(to) % line; bytes >= head + line) {
    std::memcpy(to, from, head);
    for (done = head; done + line <= bytes; done += line)
      stream_line(static_cast<char*>(to) + done, static_cast<const char*>(from) + done);
    end_streaming();
  }
  std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, bytes - done);
}

}  // namespace minimove::detail
