// The inner loop of the tuned product on a CPU: each lane's sum over one slice, in vector registers.
#pragma once

#include <utility>

#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {

#if defined(__AVX__)
inline constexpr int cpu_vector_bytes = 32;
#else
inline constexpr int cpu_vector_bytes = 16;
#endif

/// As many real values as a vector register holds; one complex value.
template <class T, bool = std::is_floating_point_v<T>>
struct CpuVector {
  using Type = T;
  static constexpr int size = 1;
};

template <class T>
struct CpuVector<T, true> {
  using Type __attribute__((vector_size(cpu_vector_bytes))) = T;
  static constexpr int size = cpu_vector_bytes / sizeof(T);
};

template <class T>
class LaneSums {
  using Vector = typename CpuVector<T>::Type;
  static constexpr int width = CpuVector<T>::size;
  static constexpr int vectors = cpu_lanes / width;

 public:
  /// Adds values[lane] * x[lane] to each lane.
  __attribute__((always_inline)) void add_run(const T* values, const T* x) {
    add(
        values, [&](int lane) { return load(x + lane); }, std::make_integer_sequence<int, vectors>());
  }

  /// Adds values[lane] * *address(lane) to each lane.
  template <class Address>
  __attribute__((always_inline)) void add_gathered(const T* values, const Address& address) {
    add(
        values, [&](int lane) { return gather(address, lane, std::make_integer_sequence<int, width>()); },
        std::make_integer_sequence<int, vectors>());
  }

  void store(T* sums) const { std::memcpy(static_cast<void*>(sums), sums_, sizeof sums_); }

 private:
  static Vector load(const T* from) {
    Vector loaded;
    std::memcpy(static_cast<void*>(&loaded), from, sizeof loaded);
    return loaded;
  }

  template <class Address, int... K>
  __attribute__((always_inline)) static Vector gather(const Address& address, int lane,
                                                      std::integer_sequence<int, K...>) {
    return Vector{*address(lane + K)...};
  }

  // Unrolled by the pack, so that the sums stay in registers.
  template <class Factors, int... V>
  __attribute__((always_inline)) void add(const T* values, const Factors& factors,
                                          std::integer_sequence<int, V...>) {
    for (size_t line = 0; line < cpu_lanes * sizeof(T); line += 64)
      prefetch(reinterpret_cast<const char*>(values) + tuning::cpu_values_ahead_bytes + line);
    ((sums_[V] += load(values + V * width) * factors(V * width)), ...);
  }

  Vector sums_[vectors] = {};
};

/// Padding reads this in place of x, which may hold NaN. Choosing an address needs no branch.
template <class T>
inline const T padding_factor{};

template <class T, class Index, class X>
void sum_explicit_slots(const Slice& slice, const T* values, const Index* columns, Index padding, X x,
                        T* sums) {
  LaneSums<T> lanes;
  int i = 0;
  for (; i < slice.full_slots * cpu_lanes; i += cpu_lanes) {
    prefetch(columns + i + tuning::cpu_columns_ahead);
    lanes.add_gathered(values + i, [&](int lane) { return x.at(columns[i + lane]); });
  }
  for (; i + cpu_lanes <= slice.count; i += cpu_lanes) {
    lanes.add_gathered(values + i, [&](int lane) {
      return columns[i + lane] != padding ? x.at(columns[i + lane]) : &padding_factor<T>;
    });
  }
  lanes.store(sums);
  for (int lane = 0; i + lane < slice.count; ++lane)
    sums[lane] += values[i + lane] * *x.at(columns[i + lane]);
}

template <class T, class X>
void sum_implied_slots(const Slice& slice, const T* values, const Diagonal* diagonals, X x, T* sums) {
  LaneSums<T> lanes;
  int i = 0;
  for (; i + cpu_lanes <= slice.count; i += cpu_lanes, ++diagonals) {
    const Diagonal diagonal = *diagonals;
    if (!X::strided && diagonal.present == (1U << cpu_lanes) - 1) {
      lanes.add_run(values + i, x.at(diagonal.first_column));
    } else {
      lanes.add_gathered(values + i, [&](int lane) {
        return (diagonal.present >> lane & 1) != 0 ? x.at(diagonal.first_column + lane) : &padding_factor<T>;
      });
    }
  }
  lanes.store(sums);
  for (int lane = 0; i + lane < slice.count; ++lane) {
    if ((diagonals->present >> lane & 1) != 0)
      sums[lane] += values[i + lane] * *x.at(diagonals->first_column + lane);
  }
}

/// Only a slice that shares a row can end within a slot.
template <class T, class X>
void cpu_lane_sums(const Slice& slice, const T* values, const int32_t* indices, X x, T* sums) {
  if (slice.indexing == Indexing::implied) {
    sum_implied_slots(slice, values, reinterpret_cast<const Diagonal*>(indices), x, sums);
  } else if (slice.indexing == Indexing::narrow) {
    sum_explicit_slots(slice, values, reinterpret_cast<const uint16_t*>(indices), narrow_padding,
                       X{x.at(slice.column_base), x.stride}, sums);
  } else {
    sum_explicit_slots(slice, values, indices, wide_padding, x, sums);
  }
}

}  // namespace minimove::detail
