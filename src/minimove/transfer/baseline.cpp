// Transfer, the baseline: a vector or matrix with gaps is copied between the host and the device.
//
// The data moves as words: the widest unit, of 1 to 16 bytes, that its sizes and addresses allow. On each
// side the words lie in runs, which are a vector's elements or a matrix's columns, with gaps between them.
//
// A Span is an unmanaged rank-1 View. A Range is a RangePolicy on the caller's execution space instance, and
// a HostRange one on the host's threads. transfer.cpp checks the arguments, and calls transfer_baseline, at
// the end of this file. It passes a pinned buffer if there are gaps on a GPU's host that must be packed.
#include <algorithm>

#include "minimove/transfer/tiers.hpp"

namespace minimove::detail {
namespace {

/// Runs of `run` words, which start `pitch` words apart. Word number `first` is at `data`.
template <class Word>
struct Side {
  Word* data;
  int64_t run, pitch, first;

  KOKKOS_INLINE_FUNCTION Word& operator[](int64_t w) const {
    w -= first;
    return data[pitch == run ? w : run == 1 ? w * pitch : w / run * pitch + w % run];
  }
};

/// Each word is a work item. This is not a KOKKOS_LAMBDA, which nvcc's host code would call through a pointer
/// for every word.
template <class Word>
struct CopyOne {
  Side<Word> to, from;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t w) const { to[w] = from[w]; }
};

constexpr const char* copying_words = "minimove::transfer::words";

/// Without gaps, a GPU's copy engine moves words [begin, end). With gaps a kernel does, which can reach the
/// host's memory if that is pinned.
template <class Word>
void cross_link(const Exec& exec, const Side<Word>& host, const Side<Word>& device, bool to_device,
                int64_t begin, int64_t end) {
  if (on_gpu && host.pitch == host.run && device.pitch == device.run) {
    const size_t bytes = (end - begin) * sizeof(Word);
    const Span<char, Kokkos::HostSpace> on_host(reinterpret_cast<char*>(&host[begin]), bytes);
    const Span<char> on_device(reinterpret_cast<char*>(&device[begin]), bytes);
    return to_device ? Kokkos::deep_copy(exec, on_device, on_host)
                     : Kokkos::deep_copy(exec, on_host, on_device);
  }
  Kokkos::parallel_for(copying_words, Range(exec, begin, end),
                       CopyOne<Word>{to_device ? device : host, to_device ? host : device});
  check_launch(copying_words);  // Throws if HIP refused it, which Kokkos does not ask.
}

template <class Word>
void transfer_words(const Exec& exec, const WordTransfer& t, const Span<char, PinnedSpace>& buffer) {
  const Side<Word> host{reinterpret_cast<Word*>(t.host.data), t.host.run, t.host.pitch, 0};
  const Side<Word> device{reinterpret_cast<Word*>(t.device.data), t.device.run, t.device.pitch, 0};
  const int64_t words = t.all.end;
  if (buffer.extent(0) == 0) {
    constexpr int64_t most = int64_t{1} << 31;  // That a grid holds.
    for (int64_t begin = 0; begin < words; begin += most)
      cross_link(exec, host, device, t.to_device, begin, std::min(words, begin + most));
    return;
  }

  // The words pass through the buffer, packed without gaps, a chunk at a time. Packing and copying take
  // turns.
  const auto chunk = static_cast<int64_t>(std::min<size_t>(buffer.extent(0), 8 << 20) / sizeof(Word));
  fence(exec,
        "minimove::transfer::start");  // As exec.fence(). Earlier work may still write the host's memory.
  for (int64_t begin = 0; begin < words; begin += chunk) {
    const int64_t end = std::min(words, begin + chunk);
    const Side<Word> packed{reinterpret_cast<Word*>(buffer.data()), 1, 1, begin};
    if (t.to_device) Kokkos::parallel_for(copying_words, HostRange(begin, end), CopyOne<Word>{packed, host});
    cross_link(exec, packed, device, t.to_device, begin, end);
    fence(exec, "minimove::transfer::chunk");
    if (!t.to_device) Kokkos::parallel_for(copying_words, HostRange(begin, end), CopyOne<Word>{host, packed});
  }
}

struct alignas(16) Word16 {
  uint64_t low, high;
};

}  // namespace

void transfer_baseline(const Exec& exec, const WordTransfer& t, const Span<char, PinnedSpace>& buffer) {
  switch (t.all.word_bytes) {
    case 16: return transfer_words<Word16>(exec, t, buffer);
    case 8: return transfer_words<uint64_t>(exec, t, buffer);
    case 4: return transfer_words<uint32_t>(exec, t, buffer);
    case 2: return transfer_words<uint16_t>(exec, t, buffer);
    default: return transfer_words<std::uint8_t>(exec, t, buffer);
  }
}

}  // namespace minimove::detail
