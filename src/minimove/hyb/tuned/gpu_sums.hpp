// The inner loop of the tuned product on a GPU: each lane's sum over one slice.
#pragma once

#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {

/// One GPU lane's sum. It issues the loads of several slots before it waits for any of them.
/// column(slot) is negative for padding, which must not touch x: x may hold NaN.
template <int Lanes, int InFlight, class T, class X, class Column>
KOKKOS_FORCEINLINE_FUNCTION T stream_slots(const T* values, int count, const X& x, const Column& column) {
  T sum = 0;
  for (int slot = 0; slot * Lanes < count; slot += InFlight) {
    int32_t columns[InFlight];
    T entries[InFlight];
    T factors[InFlight];
    MINIMOVE_UNROLL
    for (int k = 0; k < InFlight; ++k) {
      const bool stored = (slot + k) * Lanes < count;
      columns[k] = stored ? column(slot + k) : -1;
      entries[k] = stored ? load_streaming(values + (slot + k) * Lanes) : T(0);
    }
    MINIMOVE_UNROLL
    for (int k = 0; k < InFlight; ++k) factors[k] = columns[k] >= 0 ? *x.at(columns[k]) : T(0);
    MINIMOVE_UNROLL
    for (int k = 0; k < InFlight; ++k) sum += entries[k] * factors[k];
  }
  return sum;
}

template <int Lanes, int InFlight, class T, class X>
KOKKOS_FORCEINLINE_FUNCTION T gpu_lane_sum(const Slice& slice, const T* values, const int32_t* indices,
                                           const X& x, int lane) {
  const auto stream = [&](const auto& column) {
    return stream_slots<Lanes, InFlight>(values + lane, slice.count - lane, x, column);
  };
  if (slice.indexing == Indexing::implied) {
    const Diagonal* diagonals = reinterpret_cast<const Diagonal*>(indices) + lane / 32;
    return stream([&](int slot) {
      const Diagonal diagonal = diagonals[slot * diagonals_per_slot<Lanes>];
      return (diagonal.present >> lane % 32 & 1) != 0 ? diagonal.first_column + lane : -1;
    });
  }
  if (slice.indexing == Indexing::narrow) {
    const uint16_t* offsets = reinterpret_cast<const uint16_t*>(indices) + lane;
    return stream([&](int slot) {
      const uint16_t offset = load_streaming(offsets + slot * Lanes);
      return offset != narrow_padding ? slice.column_base + offset : -1;
    });
  }
  return stream([&](int slot) { return load_streaming(indices + lane + slot * Lanes); });
}

}  // namespace minimove::detail
