// Counter-based random numbers and permutations: a value depends only on the seed and its place, never on the
// thread count, the back end or the C++ library.
#pragma once

#include <cstdint>

namespace minimove::driver {

/// The SplitMix64 finaliser.
inline std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// What a stream of numbers is for, so that no two arrays of a case hold the same data.
enum class Stream : std::uint64_t { x = 1, y, middle, values, structure, lengths, permutation };

class Random {
 public:
  Random(std::int64_t seed, Stream stream) : key_(mix(mix(seed) + static_cast<std::uint64_t>(stream))) {}

  std::uint64_t at(std::uint64_t place) const { return mix(key_ + place * 0x9E3779B97F4A7C15); }

  /// An independent stream, such as one for each row.
  Random fork(std::uint64_t place) const { return Random(at(place)); }

  std::uint64_t next() { return at(++drawn_); }
  std::int64_t below(std::int64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::int64_t>(Wide{next()} * static_cast<std::uint64_t>(bound) >> 64);
  }

 private:
  explicit Random(std::uint64_t key) : key_(key) {}
  std::uint64_t key_, drawn_ = 0;
};

/// In [0, 1).
inline double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

inline int bits_to_hold(int64_t n) {
  int bits = 0;
  while ((int64_t{1} << bits) < n) ++bits;
  return bits;
}

/// Restricts a permutation of a power of two to [0, n), by following its cycle until it is back in range.
template <class Step>
int64_t walk_cycle(int64_t i, int64_t n, const Step& step) {
  do {
    i = static_cast<int64_t>(step(i));
  } while (i >= n);
  return i;
}

/// A keyed Feistel cipher on the index: it has no order or locality that a kernel could profit from.
class Shuffle {
 public:
  Shuffle(int64_t n, const Random& random) : n_(n), bits_(bits_to_hold(n)), random_(random) {}

  int64_t operator()(int64_t i) const {
    return walk_cycle(i, n_, [&](uint64_t value) {
      const int low_bits = bits_ / 2;
      uint64_t low = value & ((uint64_t{1} << low_bits) - 1);
      uint64_t high = value >> low_bits;
      for (uint64_t round = 0; round < 4; round += 2) {
        high ^= random_.at(low * 4 + round) & ((uint64_t{1} << (bits_ - low_bits)) - 1);
        low ^= random_.at(high * 4 + round + 1) & ((uint64_t{1} << low_bits) - 1);
      }
      return high << low_bits | low;
    });
  }

 private:
  int64_t n_;
  int bits_;
  Random random_;
};

}  // namespace minimove::driver
