#include <map>

#include "bench/problem/values.hpp"

namespace minimove::driver {
namespace {

uint64_t reversed_bits(uint64_t value, int bits) {
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x0F0F0F0F0F0F0F0F) << 4 | (value >> 4 & 0x0F0F0F0F0F0F0F0F);
  return bits == 0 ? 0 : __builtin_bswap64(value) >> (64 - bits);
}

/// At most 20 swaps, each sharing an entry with the last. Disjoint swaps would be their own inverse,
/// and a kernel that only copied p would pass.
std::map<int64_t, int64_t> chained_swaps(int64_t n, Random random) {
  std::map<int64_t, int64_t> moved;
  const auto entry = [&](int64_t i) -> int64_t& { return moved.emplace(i, i).first->second; };
  const Shuffle places(n, random);
  for (int64_t k = 0; k < std::min<int64_t>(20, n - 1); ++k)
    std::swap(entry(places(k)), entry(places(k + 1)));
  return moved;
}

template <class Target>
Fill from_targets(Precision precision, int64_t base, Target target) {
  return with_index_type(precision, [&](auto type) -> Fill {
    using I = decltype(type);
    return [=](std::byte* out, int64_t first, int64_t count) {
      for (int64_t i = 0; i < count; ++i)
        reinterpret_cast<I*>(out)[i] = static_cast<I>(target(first + i) + base);
    };
  });
}

}  // namespace

Fill permutation(Pattern pattern, Precision precision, int64_t n, int64_t base, int64_t seed) {
  const Random random(seed, Stream::permutation);
  const auto from = [&](auto target) { return from_targets(precision, base, target); };
  switch (pattern) {
    case Pattern::random: return from(Shuffle(n, random));
    case Pattern::reverse: return from([=](int64_t i) { return n - 1 - i; });
    case Pattern::rotate: return from([=](int64_t i) { return i + n / 3 < n ? i + n / 3 : i + n / 3 - n; });
    case Pattern::bit_reverse:
      return from([=, bits = bits_to_hold(n)](int64_t i) {
        return walk_cycle(i, n, [=](uint64_t v) { return reversed_bits(v, bits); });
      });
    case Pattern::block: {
      const int64_t size = std::clamp<int64_t>(n / 16, 1, 1024);
      return from([=, blocks = Shuffle(n / size, random)](int64_t i) {
        return i < n / size * size ? blocks(i / size) * size + i % size : i;
      });
    }
    case Pattern::near_identity:
      return [=, identity = from([](int64_t i) { return i; }), moved = chained_swaps(n, random)](
                 std::byte* out, int64_t first, int64_t count) {
        identity(out, first, count);
        for (auto it = moved.lower_bound(first); it != moved.end() && it->first < first + count; ++it) {
          identity(out + (it->first - first) * size_of(precision), it->second, 1);
        }
      };
    default: return from([](int64_t i) { return i; });
  }
}

}  // namespace minimove::driver
