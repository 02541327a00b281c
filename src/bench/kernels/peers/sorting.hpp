// The inversion as a sort of the indices by p. The indices are made, and the bits counted, outside the timed
// call.
#pragma once

#include <numeric>

#include "bench/device/team.hpp"
#include "bench/kernels/peers.hpp"

namespace minimove::driver {

/// sort(buffer, bytes, keys, sorted keys, values, sorted values, n, bits) is a radix sort of pairs. With no
/// buffer, it sets `bytes`.
template <class Sort>
Candidates inversion_by_sorting(const char* name, const InversionOperands& operands, const Sort& sort) {
  return {[=] {
    return with_index_type(operands.precision, [&](auto type) -> Implementation {
      using I = std::make_unsigned_t<decltype(type)>;
      std::vector<I> numbers(operands.n);
      std::iota(numbers.begin(), numbers.end(), operands.base);
      const Parcel places = uploaded("sort_places", numbers),
                   sorted = allocate_parcel(device::Space::device, places.bytes);
      int bits = 1;
      while (int64_t{1} << bits < operands.n + operands.base) ++bits;
      const auto run = [=](void* buffer, size_t bytes) {
        sort(buffer, bytes, reinterpret_cast<const I*>(operands.p), reinterpret_cast<I*>(sorted.data),
             reinterpret_cast<const I*>(places.data), reinterpret_cast<I*>(operands.q),
             static_cast<I>(operands.n), bits);
        return bytes;
      };
      const Parcel buffer = allocate_parcel(device::Space::device, static_cast<int64_t>(run(nullptr, 0)) + 1);
      return {name, [run, buffer](const Queue&) { run(buffer.data, buffer.bytes); }};
    });
  }};
}

}  // namespace minimove::driver
