// Transfer, the baseline: a vector or matrix with gaps is copied between the host and the device.
//
// The data moves as words: the widest unit, of 1 to 16 bytes, that its sizes and addresses allow. On each
// side a Layout has the words in runs of `run` that start `pitch` apart, so offset(w) = w / run * pitch + w %
// run. The runs are a vector's elements, or a matrix's columns. A Span is an unmanaged rank-1 View, and a
// Range is a RangePolicy. transfer.cpp checks the arguments and calls transfer_baseline, at the end of this
// file.
#include "minimove/transfer/tiers.hpp"

namespace minimove::detail {
namespace {

/// Each word is a work item, and goes from its place in one layout to its place in the other. This is not a
/// KOKKOS_LAMBDA, which nvcc's host code would call through a pointer for every word.
template <class Word>
struct WordCopier {
  using Words = Span<Word, Kokkos::AnonymousSpace>;  // Either side may be the host's.
  Words target, source;
  Layout to, from;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t w) const { target(to.offset(w)) = source(from.offset(w)); }
};

/// `items` says where this runs: on host threads, or on the device, whose kernels can also reach pinned host
/// memory.
template <class Word, class Policy>
void copy_words_of(const Policy& items, const Layout& to, const Layout& from) {
  using Words = typename WordCopier<Word>::Words;
  const Words target(reinterpret_cast<Word*>(to.data), to.offset(items.end() - 1) + 1);
  const Words source(reinterpret_cast<Word*>(from.data), from.offset(items.end() - 1) + 1);
  Kokkos::parallel_for("minimove::transfer::words", items, WordCopier<Word>{target, source, to, from});
}

struct alignas(16) Word16 {
  uint64_t low, high;
};

template <class Policy>
void copy_words(const Policy& items, int word_bytes, const Layout& to, const Layout& from) {
  switch (word_bytes) {
    case 16: return copy_words_of<Word16>(items, to, from);
    case 8: return copy_words_of<uint64_t>(items, to, from);
    case 4: return copy_words_of<uint32_t>(items, to, from);
    case 2: return copy_words_of<uint16_t>(items, to, from);
    default: return copy_words_of<std::uint8_t>(items, to, from);
  }
}

/// Without gaps, a GPU's copy engine does it. With gaps a kernel does, so the host memory must be pinned.
void copy_directly(const Exec& exec, const Layout& host, const Layout& device, bool to_device,
                   const WordRange& words) {
  if (on_gpu && host.contiguous() && device.contiguous()) {
    const Span<char, Kokkos::HostSpace> on_host(host.data + host.offset(words.begin) * words.word_bytes,
                                                words.bytes());
    const Span<char> on_device(device.data + device.offset(words.begin) * words.word_bytes, words.bytes());
    return to_device ? Kokkos::deep_copy(exec, on_device, on_host)
                     : Kokkos::deep_copy(exec, on_host, on_device);
  }
  // One launch, unless there are more words than a grid holds.
  in_ranges(exec, "minimove::transfer::words", words.end - words.begin, [&](const Range& part) {
    const Range items(exec, words.begin + part.begin(), words.begin + part.end());
    copy_words(items, words.word_bytes, to_device ? device : host, to_device ? host : device);
  });
}

}  // namespace

void transfer_baseline(const Exec& exec, const WordTransfer& t, const Scratch& staging) {
  // No packing on a CPU, which has no staging buffer; where there are no gaps; or where the call must not
  // wait and a kernel can reach the host memory.
  if (!staging || t.contiguous() || (!t.blocking && t.pinned())) {
    return copy_directly(exec, t.host, t.device, t.to_device, t.all);
  }

  // Otherwise the words pass through a pinned buffer, packed without gaps, a chunk at a time. Packing and
  // copying take turns.
  constexpr int64_t most_chunk_bytes = 8 << 20;
  const Span<char, PinnedSpace> buffer = take_staging(exec, staging).pinned;
  const int size = t.all.word_bytes;
  const int64_t chunk_words = smaller<int64_t>(buffer.extent(0), most_chunk_bytes) / size;
  fence(exec, "minimove::transfer::start");  // Earlier work may still be writing the host memory.
  for (int64_t begin = 0; begin < t.all.end; begin += chunk_words) {
    const WordRange chunk{size, begin, smaller(t.all.end, begin + chunk_words)};
    const Layout packed{buffer.data(), t.host.run, /*pitch: no gaps*/ t.host.run,
                        /*its first word*/ begin};
    if (t.to_device) copy_words(HostRange(chunk.begin, chunk.end), size, packed, t.host);
    copy_directly(exec, packed, t.device, t.to_device, chunk);
    fence(exec, "minimove::transfer::chunk");
    if (!t.to_device) copy_words(HostRange(chunk.begin, chunk.end), size, t.host, packed);
  }
}

}  // namespace minimove::detail
