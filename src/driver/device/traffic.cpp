#include "driver/device/traffic.hpp"

#include <cstring>

#include "minimove/core/launch.hpp"

#if defined(__SSE2__) && !MINIMOVE_ON_GPU
#include <emmintrin.h>
#endif

namespace minimove::driver {
namespace {

/// The most that one thread of a GPU moves at once.
struct alignas(16) Wide {
  uint64_t low, high;
};

template <class To, class From>
Call kokkos_copy(std::byte* to, const std::byte* from, int64_t bytes) {
  return [target = Span<char, To>(reinterpret_cast<char*>(to), bytes),
          source = Span<const char, From>(reinterpret_cast<const char*>(from), bytes)](const Queue& queue) {
    Kokkos::deep_copy(queue.exec(), target, source);
  };
}

void copy_by_kernel(const Exec& exec, Wide* to, const Wide* from, int64_t words) {
  detail::for_each(
      exec, "minimove::driver::copy", words, KOKKOS_LAMBDA(int64_t i) { to[i] = from[i]; });
}

/// One even share for each host thread.
template <class Copy>
Call host_copy(Wide* to, const Wide* from, int64_t words, const Copy& copy) {
  return [=](const Queue&) {
    const int64_t shares = HostExec().concurrency();
    Kokkos::parallel_for("minimove::driver::host_copy", detail::HostRange(0, shares), [=](int64_t share) {
      const int64_t begin = words * share / shares;
      copy(to + begin, from + begin, words * (share + 1) / shares - begin);
    });
  };
}

}  // namespace

std::vector<Call> copy_methods(std::byte* to, const std::byte* from, int64_t bytes) {
  auto* target = reinterpret_cast<Wide*>(to);
  const auto* source = reinterpret_cast<const Wide*>(from);
  const int64_t words = bytes / 16;
  std::vector<Call> methods{[=](const Queue& queue) { copy_by_kernel(queue.exec(), target, source, words); }};
  if constexpr (on_gpu) {
    methods.push_back(kokkos_copy<DeviceSpace, DeviceSpace>(to, from, bytes));
  } else {
    methods.push_back(host_copy(target, source, words,
                                [](Wide* out, const Wide* in, int64_t n) { std::memcpy(out, in, 16 * n); }));
#if defined(__SSE2__) && !MINIMOVE_ON_GPU
    // Past the cache, so that a line is not read before it is written.
    methods.push_back(host_copy(target, source, words, [](Wide* out, const Wide* in, int64_t n) {
      for (int64_t i = 0; i < n; ++i)
        _mm_stream_si128(reinterpret_cast<__m128i*>(out + i), *reinterpret_cast<const __m128i*>(in + i));
      _mm_sfence();
    }));
#endif
  }
  return methods;
}

Call copy_to_device(std::byte* to, const std::byte* pinned, int64_t bytes) {
  return kokkos_copy<DeviceSpace, PinnedSpace>(to, pinned, bytes);
}

Call copy_to_host(std::byte* pinned, const std::byte* from, int64_t bytes) {
  return kokkos_copy<PinnedSpace, DeviceSpace>(pinned, from, bytes);
}

void scramble(std::byte* memory, int64_t bytes) {
  auto* words = reinterpret_cast<uint64_t*>(memory);
  detail::for_each(
      device::queue().exec(), "minimove::driver::scramble", bytes / 8, KOKKOS_LAMBDA(int64_t i) {
        const uint64_t bits = static_cast<uint64_t>(i + 1) * 0x9E3779B97F4A7C15;
        words[i] = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
      });
  device::fence();
}

void read_through(std::byte* memory, int64_t bytes) {
  const auto* words = reinterpret_cast<const uint64_t*>(memory);
  uint64_t sum = 0;
  Kokkos::parallel_reduce(
      "minimove::driver::flush_cache", detail::Range(device::queue().exec(), 0, bytes / 8),
      KOKKOS_LAMBDA(int64_t i, uint64_t & partial) { partial += words[i]; }, sum);
  device::upload(memory, &sum, 1);  // Uses the sum, so that no compiler can drop the reads.
}

}  // namespace minimove::driver
