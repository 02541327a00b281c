// The inner loops of the tuned product: each lane's sum over one slice.
#pragma once

#include "minimove/hyb/plan/format.hpp"

namespace minimove::detail {

/// One GPU lane's sum. It issues the loads of several slots before it waits for any of them.
/// column(slot) is negative for padding, which must not touch x: x may hold NaN.
template <int Lanes, int InFlight, class T, class Column>
KOKKOS_FORCEINLINE_FUNCTION T stream_slots(const T* values, int count, const Span<const T>& x,
                                           const Column& column) {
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
    for (int k = 0; k < InFlight; ++k) factors[k] = columns[k] >= 0 ? x(columns[k]) : T(0);
    MINIMOVE_UNROLL
    for (int k = 0; k < InFlight; ++k) sum += entries[k] * factors[k];
  }
  return sum;
}

template <int Lanes, int InFlight, class T>
KOKKOS_FORCEINLINE_FUNCTION T gpu_lane_sum(const Slice& slice, const T* values, const int32_t* indices,
                                           const Span<const T>& x, int lane) {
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

/// CPU: whole slots in loops of fixed length that vectorise, and the few padded ones lane by lane.
template <class T, class Index>
void add_explicit_slots(const Slice& slice, const T* __restrict__ values, const Index* __restrict__ columns,
                        Index padding, const T* __restrict__ x, T* __restrict__ sums) {
  int i = 0;
  for (; i < slice.full_slots * cpu_lanes; i += cpu_lanes) {
    for (int lane = 0; lane < cpu_lanes; ++lane) sums[lane] += values[i + lane] * x[columns[i + lane]];
  }
  for (; i < slice.count; ++i) {
    if (columns[i] != padding) sums[i % cpu_lanes] += values[i] * x[columns[i]];
  }
}

template <class T>
void add_implied_slots(const Slice& slice, const T* __restrict__ values, const Diagonal* diagonals,
                       const T* __restrict__ x, T* __restrict__ sums) {
  for (int i = 0; i < slice.count; i += cpu_lanes) {
    const Diagonal diagonal = diagonals[i / cpu_lanes];
    if (diagonal.present == (1U << cpu_lanes) - 1) {
      const T* __restrict__ run = x + diagonal.first_column;
      for (int lane = 0; lane < cpu_lanes; ++lane) sums[lane] += values[i + lane] * run[lane];
    } else {
      for (int lane = 0; lane < cpu_lanes; ++lane) {
        if ((diagonal.present >> lane & 1) != 0)
          sums[lane] += values[i + lane] * x[diagonal.first_column + lane];
      }
    }
  }
}

template <class T>
void cpu_lane_sums(const Slice& slice, const T* values, const int32_t* indices, const T* x, T* sums) {
  for (int lane = 0; lane < cpu_lanes; ++lane) sums[lane] = 0;
  if (slice.indexing == Indexing::implied) {
    add_implied_slots(slice, values, reinterpret_cast<const Diagonal*>(indices), x, sums);
  } else if (slice.indexing == Indexing::narrow) {
    add_explicit_slots(slice, values, reinterpret_cast<const uint16_t*>(indices), narrow_padding,
                       x + slice.column_base, sums);
  } else {
    add_explicit_slots(slice, values, indices, wide_padding, x, sums);
  }
}

}  // namespace minimove::detail
