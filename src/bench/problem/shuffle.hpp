// Permutations that are computed index by index, with no table.
#pragma once

#include "bench/problem/random.hpp"

namespace minimove::driver {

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
