// Counter-based random numbers: a value depends only on the seed and its place, never on the thread
// count, the back end or the C++ library.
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

}  // namespace minimove::driver
