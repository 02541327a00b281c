#include "minimove/transfer/tuned/copy.hpp"

#include "minimove/core/tuned/blocks.hpp"

namespace minimove::detail {
namespace {

template <class Use>
void with_word(int word_bytes, const Use& use) {
  switch (word_bytes) {
    case 16: return use(Word<16>());
    case 8: return use(Word<8>());
    case 4: return use(Word<4>());
    case 2: return use(Word<2>());
    default: return use(Word<1>());
  }
}

template <int Bytes>
struct CopyWord {
  Layout to, from;
  int64_t begin;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    reinterpret_cast<Word<Bytes>*>(to.data)[to.offset(begin + i)] =
        reinterpret_cast<const Word<Bytes>*>(from.data)[from.offset(begin + i)];
  }
};

template <int Bytes>
void copy_piece(const Layout& to, const Layout& from, int64_t begin, int64_t end, bool streaming) {
  auto* target = reinterpret_cast<Word<Bytes>*>(to.data);
  const auto* source = reinterpret_cast<const Word<Bytes>*>(from.data);
  const bool contiguous = to.contiguous() && from.contiguous();
  if (!contiguous && to.run == 1) {
    target += to.offset(begin);
    source += from.offset(begin);
    const int64_t to_pitch = to.pitch;
    const int64_t from_pitch = from.pitch;
    for (int64_t i = 0; i < end - begin; ++i) target[i * to_pitch] = source[i * from_pitch];
    return;
  }
  for (int64_t word = begin; word < end;) {
    const int64_t count = contiguous ? end - word : smaller(end - word, to.run - word % to.run);
    if (streaming && count * Bytes >= tuning::least_streaming_bytes) {
      copy_streaming(target + to.offset(word), source + from.offset(word), count * Bytes);
    } else {
      std::memcpy(static_cast<void*>(target + to.offset(word)), source + from.offset(word), count * Bytes);
    }
    word += count;
  }
}

}  // namespace

void copy_on_device(const Exec& exec, const Layout& to, const Layout& from, const WordRange& range) {
  with_word(range.word_bytes, [&](auto word) {
    for_each(exec, "minimove::transfer::scatter", range.end - range.begin,
             CopyWord<sizeof word>{to, from, range.begin});
  });
}

void copy_runs_on_host(const Layout& to, const Layout& from, const WordRange& range, bool streaming) {
  const int64_t words = range.end - range.begin;
  // Pieces are whole cache lines of a packed buffer, so that no two threads write to one line.
  const int64_t piece =
      round_up(larger(tuning::least_piece_words, ceil_div(words, HostExec().concurrency())), 64);
  with_word(range.word_bytes, [&](auto word) {
    constexpr int bytes = sizeof word;
    if (words <= piece) return copy_piece<bytes>(to, from, range.begin, range.end, streaming);
    Kokkos::parallel_for("minimove::transfer::pack_runs", HostRange(0, ceil_div(words, piece)),
                         [&](int64_t i) {
                           const int64_t begin = range.begin + i * piece;
                           copy_piece<bytes>(to, from, begin, smaller(begin + piece, range.end), streaming);
                         });
  });
}

}  // namespace minimove::detail
