// The GPU's kernels for several vectors, on slices and even rows. Where x lies row by row, neighbouring lanes
// share an entry, and each takes up to 16 bytes of its row of x.
#pragma once

#include "minimove/hyb/tuned/operands.hpp"

namespace minimove::detail {

/// One element for each of a lane's vectors, in one aligned word.
template <class T, int Size>
struct alignas(Size > 1 ? Size * sizeof(T) : alignof(T)) Pack {
  T at[Size];

  KOKKOS_FORCEINLINE_FUNCTION void add(T value, const Pack& factors) {
    MINIMOVE_UNROLL
    for (int k = 0; k < Size; ++k) at[k] += value * factors.at[k];
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Pack& other) {
    MINIMOVE_UNROLL
    for (int k = 0; k < Size; ++k) at[k] += other.at[k];
  }
};

/// One element or word of each row of x or y. The rows lie under 2^31 bytes apart, so one instruction finds
/// an address.
template <class T>
class Column {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION Column(T* first, int64_t stride)
      : first_(reinterpret_cast<Byte*>(first)), bytes_(static_cast<int32_t>(stride * sizeof(T))) {}
  KOKKOS_FORCEINLINE_FUNCTION T* at(int32_t row) const {
    return reinterpret_cast<T*>(first_ + int64_t{row} * bytes_);
  }

 private:
  Byte* first_;
  int32_t bytes_;
};

/// How the vectors of one pass are dealt out to lanes, `Size` to each. Unless every pack is `Whole` and
/// aligned, its elements move one by one. A `Copied` x has been padded to whole packs, and its y may lie in
/// any way.
template <class T, int Size, bool Whole, bool Copied = false>
struct Packs {
  using Sum = Pack<T, Size>;
  static constexpr bool whole = Whole;
  int vectors;
  int bits;  ///< 2^bits neighbouring lanes share an entry. It is 0 where x lies vector by vector.

  KOKKOS_FORCEINLINE_FUNCTION int of_lane(int lane) const { return lane & ((1 << bits) - 1); }
  KOKKOS_FORCEINLINE_FUNCTION bool has(int pack, int k = 0) const { return pack * Size + k < vectors; }

  KOKKOS_FORCEINLINE_FUNCTION static int64_t step_of(const Output<T>& y) { return Copied ? y.step : 1; }

  /// A pack past the last reads the first.
  KOKKOS_FORCEINLINE_FUNCTION Sum load(const Factors<T>& x, int pack, int32_t row) const {
    const T* from = Column<const T>(x.of_vector(has(pack) ? pack * Size : 0).data, x.stride).at(row);
    if constexpr (Whole || Copied) {
      return load_input(reinterpret_cast<const Sum*>(from));
    } else {
      Sum own;
      MINIMOVE_UNROLL
      for (int k = 0; k < Size; ++k) own.at[k] = k == 0 || has(pack, k) ? load_input(from + k) : T(0);
      return own;
    }
  }

  /// To a row of `vectors` elements.
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Sum& sums, int pack, T* row) const {
    if constexpr (Whole) {
      if (has(pack)) reinterpret_cast<Sum*>(row)[pack] = sums;
    } else {
      MINIMOVE_UNROLL
      for (int k = 0; k < Size; ++k) {
        if (has(pack, k)) row[pack * Size + k] = sums.at[k];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Update<T>& update, const Output<T>& y, int pack, int32_t row,
                                         const Sum& sums) const {
    if (!has(pack)) return;
    T* to = Column<T>(y.of_vector(pack * Size).y, y.stride).at(row);
    Sum result;
    if (update.overwrites()) {
      MINIMOVE_UNROLL
      for (int k = 0; k < Size; ++k) result.at[k] = update.alpha() * sums.at[k];
    } else {
      MINIMOVE_UNROLL
      for (int k = 0; k < Size; ++k) {
        result.at[k] = Whole || has(pack, k) ? to[k * step_of(y)] : T(0);
        update.store_at(result.at + k, sums.at[k]);
      }
    }
    if constexpr (Whole) {
      store_streaming(reinterpret_cast<Sum*>(to), result);
    } else {
      MINIMOVE_UNROLL
      for (int k = 0; k < Size; ++k) {
        if (k == 0 || has(pack, k)) store_streaming(to + k * step_of(y), result.at[k]);
      }
    }
  }
};

/// A slice's rows times its packs are dealt out to the lanes of `warps_a_slice` warps, so that neighbouring
/// lanes read neighbouring memory. Each lane sums several.
template <int Lanes, class T, class Packs>
struct GpuSlicesOfVectors : SlicePass<T> {
  using Sum = typename Packs::Sum;
  static constexpr int items = on_hip && !Packs::whole ? 2 : 4;  ///< More would spill registers.
  Packs packs;
  int warps_a_slice;

  struct Own {
    Sum sums[items];
  };
  KOKKOS_FORCEINLINE_FUNCTION int row_at(int turn, int lane) const {
    return ((turn * Lanes + lane) >> packs.bits) % Lanes;
  }
  KOKKOS_FORCEINLINE_FUNCTION int pack_at(int turn, int lane) const {
    return (turn >> packs.bits << packs.bits) + packs.of_lane(lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    constexpr int per_slot = diagonals_per_slot<Lanes>;
    const int64_t slice = warps_a_slice == 1 ? index : index / warps_a_slice;
    const int turn = static_cast<int>(index - slice * warps_a_slice) * items;
    const int64_t first = load_constant(this->first_slots + slice);
    const auto slots = static_cast<int>(load_constant(this->first_slots + slice + 1) - first);
    auto own = warp.template collect<Own>([](int) { return Own{}; });
    MINIMOVE_NO_UNROLL
    for (int from = 0; from < slots; from += Lanes / per_slot) {
      const auto held = warp.template collect<Diagonal>([&](int lane) {
        return load_constant(this->diagonals + first * per_slot +
                             smaller(from * per_slot + lane, slots * per_slot - 1));
      });
      MINIMOVE_NO_UNROLL
      for (int slot = from; slot < smaller(slots, from + Lanes / per_slot); ++slot) {
        const Diagonal diagonal = warp.broadcast(held, (slot - from) * per_slot);
        LaneMask<Lanes> present = diagonal.present;
        if constexpr (per_slot == 2)
          present |= uint64_t{warp.broadcast(held, (slot - from) * per_slot + 1).present} << 32;
        warp.each([&](int lane) {
          T values[items];
          Sum factors[items];
          MINIMOVE_UNROLL
          for (int k = 0; k < items; ++k) {
            const int row = row_at(turn + k, lane), pack = pack_at(turn + k, lane);
            values[k] = load_input(this->values + (first + slot) * Lanes + row);
            // Padding must not touch x, which may hold NaN.
            factors[k] = (present >> row & 1) != 0 && packs.has(pack)
                             ? packs.load(this->x, pack, diagonal.first_column + row)
                             : Sum{};
          }
          MINIMOVE_UNROLL
          for (int k = 0; k < items; ++k) own[lane].sums[k].add(values[k], factors[k]);
        });
      }
    }
    const Update<T> update(this->output);
    warp.each([&](int lane) {
      MINIMOVE_UNROLL
      for (int k = 0; k < items; ++k) {
        const int64_t row = slice * Lanes + row_at(turn + k, lane);
        const int pack = pack_at(turn + k, lane);
        if (row < this->rows)
          packs.store(update, this->output, pack, static_cast<int32_t>(row), own[lane].sums[k]);
      }
    });
  }
};

/// x lies row by row. A row has a lane for each pack, times 2^slot_bits that take its slots in turn.
template <int Lanes, class T, class Packs>
struct GpuEvenRowsOfVectors : EvenPass<T> {
  using Sum = typename Packs::Sum;
  static constexpr int in_flight = 4;
  Packs packs;
  int slot_bits;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    const int bits = packs.bits + slot_bits, turns = 1 << slot_bits, stored_bits = this->sharer_bits;
    const auto row_of = [&](int lane) { return (index * Lanes + lane) >> bits; };
    const auto turn_of = [&](int lane) { return lane >> packs.bits & (turns - 1); };
    const auto is_used = [&](int lane) {
      return row_of(lane) < this->rows && packs.has(packs.of_lane(lane));
    };
    auto sums = warp.template collect<Sum>([&](int lane) {
      const int64_t stored_lane = row_of(lane) << stored_bits,
                    first = stored_lane / Lanes * this->slots * Lanes + stored_lane % Lanes;
      const int length = is_used(lane) ? this->slots << stored_bits : 0;
      Sum sum{};
      MINIMOVE_NO_UNROLL
      for (int from = turn_of(lane); from < length; from += in_flight * turns) {
        T values[in_flight];
        Sum factors[in_flight];
        MINIMOVE_UNROLL
        for (int k = 0; k < in_flight; ++k) {
          const int e = from + k * turns, place = (e >> stored_bits) * Lanes + (e & ((1 << stored_bits) - 1));
          const int32_t column = e < length ? load_constant(this->columns + first + place) : -1;
          values[k] = e < length ? load_input(this->values + first + place) : T(0);
          factors[k] = column >= 0 ? packs.load(this->x, packs.of_lane(lane), column) : Sum{};
        }
        MINIMOVE_UNROLL
        for (int k = 0; k < in_flight; ++k) sum.add(values[k], factors[k]);
      }
      return sum;
    });
    for (int distance = 1 << packs.bits; distance < 1 << bits; distance *= 2) {
      const auto other = warp.exchange(sums, [&](int lane) { return lane ^ distance; });
      warp.each([&](int lane) { sums[lane] += other[lane]; });
    }
    warp.each([&](int lane) {
      if (is_used(lane) && turn_of(lane) == 0)
        packs.store(Update<T>(this->output), this->output, packs.of_lane(lane),
                    static_cast<int32_t>(row_of(lane)), sums[lane]);
    });
  }
};

}  // namespace minimove::detail
