#include "driver/device/traffic.hpp"

#include "minimove/core/runtime.hpp"
#include "minimove/core/tuned/blocks.hpp"
#include "minimove/core/tuned/tuning.hpp"

namespace minimove::driver {
namespace {

using Wide = detail::Word<16>;

struct CopyBlocks {
  static constexpr int threads = 256;
  Wide* to;
  const Wide* from;
  int64_t words;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const detail::Group<threads, hardware_lanes>& block,
                                              int64_t index) const {
    block.each([&](int thread) {
      const int64_t i = index * threads + thread;
      if (i < words) to[i] = from[i];
    });
  }
};

/// One even share for each host thread.
[[maybe_unused]] Call host_copy(std::byte* to, const std::byte* from, int64_t bytes,
                                void (*copy)(void*, const void*, size_t)) {
  return [=](const Queue&) {
    const int64_t shares = HostExec().concurrency();
    Kokkos::parallel_for("minimove::driver::host_copy", detail::HostRange(0, shares), [=](int64_t share) {
      const int64_t begin = bytes * share / shares;
      copy(to + begin, from + begin, bytes * (share + 1) / shares - begin);
    });
  };
}

}  // namespace

Call runtime_copy(std::byte* to, const std::byte* from, int64_t bytes) {
  return [=](const Queue& queue) { detail::copy_bytes(queue.exec(), to, from, bytes); };
}

std::vector<Call> copy_methods(std::byte* to, const std::byte* from, int64_t bytes) {
  const CopyBlocks kernel{reinterpret_cast<Wide*>(to), reinterpret_cast<const Wide*>(from), bytes / 16};
  const Call by_kernel = [kernel](const Queue& queue) {
    detail::for_each_block<CopyBlocks::threads, hardware_lanes,
                           detail::gpu_tuning(hardware_lanes).swap_words.resident>(
        queue.exec(), "minimove::driver::copy", detail::ceil_div(kernel.words, CopyBlocks::threads), kernel);
  };
  if (on_gpu) return {by_kernel, runtime_copy(to, from, bytes)};
  return {by_kernel, host_copy(to, from, bytes, detail::copy_streaming),
          host_copy(to, from, bytes, [](void* target, const void* source, size_t count) {
            std::memcpy(target, source, count);
          })};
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
  device::copy(memory, &sum, 1);  // Uses the sum, so that no compiler can drop the reads.
}

}  // namespace minimove::driver
