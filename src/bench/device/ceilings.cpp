#include "bench/device/ceilings.hpp"

#include <cstring>

#include "bench/device/region.hpp"
#include "bench/device/timer.hpp"
#include "common/model/statistics.hpp"
#include "minimove/core/launch.hpp"
#include "minimove/core/runtime.hpp"

#if defined(__SSE2__) && !MINIMOVE_ON_GPU
#include <emmintrin.h>
#endif

namespace minimove::driver {
namespace {

/// What the size of a stream must be a multiple of.
constexpr int64_t stream_granule = 64 << 10;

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

// AMD's GPUs can be faster with accesses that go past their caches.

template <bool PastCache>
KOKKOS_FORCEINLINE_FUNCTION Wide load_word(const Wide* from) {
#if defined(__HIP_DEVICE_COMPILE__)
  if (PastCache) return {__builtin_nontemporal_load(&from->low), __builtin_nontemporal_load(&from->high)};
#endif
  return *from;
}

template <bool PastCache>
KOKKOS_FORCEINLINE_FUNCTION void store_word(Wide* to, const Wide& word) {
#if defined(__HIP_DEVICE_COMPILE__)
  if (PastCache) {
    __builtin_nontemporal_store(word.low, &to->low);
    return __builtin_nontemporal_store(word.high, &to->high);
  }
#endif
  *to = word;
}

template <bool PastCache>
struct CopyWords {
  Wide* to;
  const Wide* from;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    store_word<PastCache>(to + i, load_word<PastCache>(from + i));
  }
};

/// By kernels, and on a GPU by the runtime.
template <class To, class From>
std::vector<Call> device_copies(std::byte* to, const std::byte* from, int64_t bytes) {
  const auto by_kernel = [=](auto kernel) -> Call {
    kernel = {reinterpret_cast<Wide*>(to), reinterpret_cast<const Wide*>(from)};
    return [=](const Queue& queue) {
      detail::for_each(queue.exec(), "minimove::driver::copy", bytes / 16, kernel);
    };
  };
  std::vector<Call> methods{by_kernel(CopyWords<false>())};
  if constexpr (on_hip) methods.push_back(by_kernel(CopyWords<true>()));
  if constexpr (on_gpu) methods.push_back(kokkos_copy<To, From>(to, from, bytes));
  return methods;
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

/// A thread stores what it has read only if that comes to this. So no load can be dropped, and no sum has
/// to be gathered from the threads.
constexpr uint64_t unlikely_bits = 0x5DEECE66D1234567;

// On a GPU a thread takes `Depth` words, a block's width apart, and has all their loads in flight at once.
constexpr int64_t block_width = 256;

template <int Depth>
KOKKOS_FORCEINLINE_FUNCTION int64_t first_word(int64_t thread) {
  return (thread & -block_width) * Depth + (thread & (block_width - 1));
}

template <int Depth, bool PastCache>
struct ReadWords {
  static constexpr int depth = Depth;
  Wide* words;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t thread) const {
    Wide* mine = words + first_word<Depth>(thread);
    uint64_t bits = 0;
    for (int k = 0; k < Depth; ++k) {
      const Wide word = load_word<PastCache>(mine + k * block_width);
      bits ^= word.low ^ word.high;
    }
    if (bits == unlikely_bits) mine->low = bits;
  }
};

template <int Depth, bool PastCache>
struct UpdateWords {
  static constexpr int depth = Depth;
  Wide* words;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t thread) const {
    Wide* mine = words + first_word<Depth>(thread);
    Wide held[Depth];
    for (int k = 0; k < Depth; ++k) held[k] = load_word<PastCache>(mine + k * block_width);
    for (int k = 0; k < Depth; ++k)
      store_word<PastCache>(mine + k * block_width, {~held[k].low, ~held[k].high});
  }
};

template <class Kernel>
Call device_stream(const char* label, std::byte* memory, int64_t bytes) {
  static_assert(stream_granule % (16 * block_width * Kernel::depth) == 0);
  return [=](const Queue& queue) {
    detail::for_each(queue.exec(), label, bytes / 16 / Kernel::depth,
                     Kernel{reinterpret_cast<Wide*>(memory)});
  };
}

// One stream does not keep all of a core's loads in flight. So a host thread walks several parts of its share
// side by side, a cache line from each, or asks for lines `Ahead` bytes early. Processors differ in which
// suits.
constexpr int64_t line_words = 8;

template <bool Update, int Streams, int Ahead>
void walk_lines(uint64_t* words, int64_t lines_of_a_stream) {
  uint64_t bits[line_words] = {};
  for (int64_t at = 0; at < lines_of_a_stream; ++at) {
    for (int64_t stream = 0; stream < Streams; ++stream) {
      uint64_t* line = words + (stream * lines_of_a_stream + at) * line_words;
      if (Ahead > 0) __builtin_prefetch(line + Ahead / 8, Update);
      for (int64_t k = 0; k < line_words; ++k) {
        if (Update) line[k] = ~line[k];
        if (!Update) bits[k] ^= line[k];
      }
    }
  }
  uint64_t all = 0;
  for (const uint64_t some : bits) all ^= some;
  if (all == unlikely_bits) *words = all;
}

/// One even share for each host thread.
Call host_stream(const char* label, std::byte* memory, int64_t bytes, int64_t streams,
                 void (*walk)(uint64_t*, int64_t)) {
  return [=](const Queue&) {
    const int64_t shares = HostExec().concurrency();
    const int64_t step_words = streams * line_words;
    const int64_t steps = bytes / 8 / step_words;
    Kokkos::parallel_for(label, detail::HostRange(0, shares), [=](int64_t share) {
      uint64_t* words = reinterpret_cast<uint64_t*>(memory) + steps * share / shares * step_words;
      const int64_t count = steps * (share + 1) / shares - steps * share / shares;
      // Streams an odd number of lines apart do not compete for the same sets of a cache.
      const int64_t rest = count > 0 && count % 2 == 0 ? 1 : 0;
      walk(words, count - rest);
      walk(words + (count - rest) * step_words, rest);
    });
  };
}

template <bool Update>
std::vector<Call> host_streams(const char* label, std::byte* memory, int64_t bytes) {
  return {host_stream(label, memory, bytes, 8, walk_lines<Update, 8, 0>),
          host_stream(label, memory, bytes, 2, walk_lines<Update, 2, 2048>),
          host_stream(label, memory, bytes, 1, walk_lines<Update, 1, 8192>)};
}

// Each way that this back end has to stream through `bytes` of device memory. The fastest is the ceiling.

template <template <int, bool> class Kernel, int... Depths>
std::vector<Call> device_streams(const char* label, std::byte* memory, int64_t bytes) {
  std::vector<Call> methods{device_stream<Kernel<Depths, false>>(label, memory, bytes)...};
  if constexpr (on_hip) (methods.push_back(device_stream<Kernel<Depths, true>>(label, memory, bytes)), ...);
  return methods;
}

std::vector<Call> read_methods(std::byte* memory, int64_t bytes) {
  const char* label = "minimove::driver::read";
  return on_gpu ? device_streams<ReadWords, 2, 4, 8>(label, memory, bytes)
                : host_streams<false>(label, memory, bytes);
}

std::vector<Call> update_methods(std::byte* memory, int64_t bytes) {
  const char* label = "minimove::driver::update";
  return on_gpu ? device_streams<UpdateWords, 1, 2, 4>(label, memory, bytes)
                : host_streams<true>(label, memory, bytes);
}

std::vector<Call> copy_methods(std::byte* to, const std::byte* from, int64_t bytes) {
  std::vector<Call> methods = device_copies<DeviceSpace, DeviceSpace>(to, from, bytes);
  if constexpr (!on_gpu) {
    auto* target = reinterpret_cast<Wide*>(to);
    const auto* source = reinterpret_cast<const Wide*>(from);
    const int64_t words = bytes / 16;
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

const SampleCounts long_calls{4, 1, 1};
const SampleCounts short_calls{5, 4, 4};  // Batched, to hide the fences.

/// Of the fastest sample, since noise only ever slows one.
double best_rate(const std::vector<Call>& methods, double bytes,
                 const SampleCounts& counts = device::is_gpu() ? short_calls : long_calls) {
  double best = 0;
  for (const Call& method : methods) {
    const Samples samples = take_samples(counts, [&](int64_t calls) { return time_calls(method, calls); });
    best = std::max(best, 1e-9 * bytes / statistics_of(samples.seconds).min);
  }
  return best;
}

Ceilings measured_rates(const Device& facts) {
  const int64_t wanted = std::max<int64_t>(4 * facts.cache_bytes, device::is_gpu() ? 1 << 30 : 128 << 20);
  const int64_t room = facts.memory_bytes / 8;
  const int64_t bytes = (room > 0 ? std::min(wanted, room) : wanted) / stream_granule * stream_granule;
  const auto memory = device::allocate(device::Space::device, "ceiling", 2 * bytes + 8192);
  std::byte* from = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % 4096;
  std::byte* to = from + bytes;
  scramble(from, bytes);
  scramble(to, bytes);
  Ceilings rates;
  rates.copy = best_rate(copy_methods(to, from, bytes), 2 * static_cast<double>(bytes));
  rates.read = best_rate(read_methods(from, bytes), static_cast<double>(bytes));
  rates.update = best_rate(update_methods(to, bytes), 2 * static_cast<double>(bytes));
  if (!device::is_gpu()) return rates;
  const int64_t sent = std::min<int64_t>(bytes, 256 << 20);
  // Within one memory a transfer is a copy, which reads and writes each byte that it counts once.
  if (facts.one_pool()) rates.to_host = rates.to_device = rates.best() / 2;
  for (const device::Space space : {device::Space::pinned, device::Space::pageable}) {
    if (space == device::Space::pageable && !detail::device_traits(Exec()).addresses_pageable) continue;
    const auto host = device::allocate(space, "ceiling", sent);
    std::memset(host.get(), 1, sent);
    const auto rate = [&](const std::vector<Call>& methods) {
      return best_rate(methods, static_cast<double>(sent), long_calls);
    };
    rates.to_host =
        std::max(rates.to_host, rate(device_copies<PinnedSpace, DeviceSpace>(host.get(), from, sent)));
    rates.to_device =
        std::max(rates.to_device, rate(device_copies<DeviceSpace, PinnedSpace>(to, host.get(), sent)));
  }
  return rates;
}

}  // namespace

Ceilings measure_ceilings(const Device& facts) {
  const ProfilerRegion region("ceiling");
  try {
    return measured_rates(facts);
  } catch (const Skip& cause) {
    throw MachineError(fmt::format("the ceiling could not be measured: {}", cause.what()));
  }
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
