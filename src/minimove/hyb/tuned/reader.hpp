#pragma once

#include "minimove/hyb/tuned/source.hpp"

namespace minimove::detail {

/// A panel while it is being built: its slices, and the entries of op(A) that they stand for.
struct PanelDraft {
  RowSource source;
  Span<const RowRange> ranges;
  Span<const uint16_t> order;
  Span<Slice> slices;
  Span<const int32_t> first_entries;  ///< For a slice that shares a row, where in the row it starts.
};

/// Deals one slice's entries out to its lanes.
template <int Lanes>
class SliceReader {
 public:
  /// The lane's j-th entry is entry first + j * step of `row`.
  struct Lane {
    int32_t row, first, length, taken;
  };

  KOKKOS_INLINE_FUNCTION SliceReader(const Warp<Lanes>& warp, const PanelDraft& draft, int64_t index)
      : warp_(warp), source_(draft.source), slice_(draft.slices(index)) {
    warp.each([&](int lane) {
      if (slice_.shares_row()) {
        lanes_[lane] = {slice_.row, draft.first_entries(index) + lane,
                        (slice_.count - lane + Lanes - 1) / Lanes, 0};
      } else if (int64_t{slice_.row} + lane < source_.rows()) {
        const int64_t row = row_of_lane(slice_, draft.order, lane);
        lanes_[lane] = {static_cast<int32_t>(row), draft.ranges(row).first, draft.ranges(row).length, 0};
      } else {
        lanes_[lane] = {0, 0, 0, 0};
      }
    });
    const auto keys =
        warp.template collect<int>([&](int lane) { return lanes_[lane].length * Lanes + Lanes - 1 - lane; });
    leader_ = Lanes - 1 - warp.max(keys) % Lanes;
  }

  KOKKOS_INLINE_FUNCTION const Slice& slice() const { return slice_; }
  KOKKOS_INLINE_FUNCTION int slots() const { return (slice_.count + Lanes - 1) / Lanes; }
  KOKKOS_INLINE_FUNCTION int length(int lane) const { return lanes_[lane].length; }
  KOKKOS_INLINE_FUNCTION int taken(int lane) const { return lanes_[lane].taken; }
  KOKKOS_INLINE_FUNCTION int32_t column(int lane, int j) const {
    return source_.column(lanes_[lane].row, entry(lane, j));
  }
  KOKKOS_INLINE_FUNCTION int64_t place(int lane, int j) const {
    return source_.place(lanes_[lane].row, entry(lane, j));
  }

  /// The longest lane lays down a diagonal in each slot. Every lane whose next entry lies on it takes that
  /// entry; so rows at a mesh's boundary, which lack some neighbours, still line up. Call slot by slot.
  KOKKOS_INLINE_FUNCTION uint64_t take_diagonal(int slot, int32_t& first_column) {
    const auto next = warp_.template collect<int32_t>(
        [&](int lane) { return taken(lane) < length(lane) ? column(lane, taken(lane)) : -1; });
    first_column = warp_.broadcast(next, leader_) - leader_;
    const uint64_t present = warp_.votes([&](int lane) {
      return next[lane] >= 0 && next[lane] - lane == first_column && slot * Lanes + lane < slice_.count;
    });
    warp_.each([&](int lane) { lanes_[lane].taken += static_cast<int32_t>(present >> lane & 1); });
    return present;
  }

 private:
  KOKKOS_INLINE_FUNCTION int64_t entry(int lane, int j) const {
    return lanes_[lane].first + int64_t{j} * (slice_.shares_row() ? Lanes : 1);
  }

  const Warp<Lanes>& warp_;
  const RowSource& source_;
  Slice slice_;
  typename Warp<Lanes>::template Private<Lane> lanes_;
  int leader_;
};

}  // namespace minimove::detail
