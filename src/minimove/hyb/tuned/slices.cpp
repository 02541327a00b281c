#include "minimove/hyb/tuned/slices.hpp"

namespace minimove::detail {
namespace {

/// Deals the entries of a slice's rows out to its slots.
template <int Lanes>
class SliceReader {
 public:
  KOKKOS_INLINE_FUNCTION SliceReader(const Warp<Lanes>& warp, const RowSource& source, int64_t slice)
      : warp_(warp), source_(source), first_row_(slice * Lanes) {
    warp.each([&](int lane) {
      length[lane] = first_row_ + lane < source.rows() ? source.length(first_row_ + lane) : 0;
      taken[lane] = 0;
    });
    const int64_t key = warp.max(
        warp.template collect<int64_t>([&](int lane) { return length[lane] * Lanes + Lanes - 1 - lane; }));
    slots = key / Lanes;
    leader_ = static_cast<int>(Lanes - 1 - key % Lanes);
  }

  /// The longest lane lays down a diagonal in each slot. Every lane whose next entry lies on it takes that
  /// entry; so rows at a mesh's boundary, which lack some neighbours, still line up. Call slot by slot.
  KOKKOS_INLINE_FUNCTION uint64_t take_diagonal(int32_t& first_column) {
    const auto next = warp_.template collect<int32_t>([&](int lane) {
      return taken[lane] < length[lane] ? source_.column(first_row_ + lane, taken[lane]) : -1;
    });
    first_column = warp_.broadcast(next, leader_) - leader_;
    const uint64_t present =
        warp_.votes([&](int lane) { return next[lane] >= 0 && next[lane] - lane == first_column; });
    warp_.each([&](int lane) { taken[lane] += static_cast<int64_t>(present >> lane & 1); });
    return present;
  }

  KOKKOS_INLINE_FUNCTION bool lies_on_diagonals() {
    for (int64_t left = slots - 1; left >= 0; --left) {
      int32_t first_column = 0;
      take_diagonal(first_column);
      if (warp_.votes([&](int lane) { return length[lane] - taken[lane] > left; }) != 0) return false;
    }
    return true;
  }

  typename Warp<Lanes>::template Private<int64_t> length, taken;
  int64_t slots;

 private:
  const Warp<Lanes>& warp_;
  const RowSource& source_;
  int64_t first_row_;
  int leader_;
};

template <int Lanes>
struct TrySlices {
  RowSource source;
  int64_t most_slots;
  Span<int64_t> slots, left_over;  ///< The second is 1 for a slice whose entries are left to tasks.

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    SliceReader<Lanes> reader(warp, source, index);
    const int64_t entries = warp.sum(reader.length);
    const int64_t padding = reader.slots * smaller<int64_t>(Lanes, source.rows() - index * Lanes) - entries;
    const bool fits = reader.slots <= most_slots && padding <= entries / tuning::entries_to_padding &&
                      reader.lies_on_diagonals();
    warp.once([&] {
      slots(index) = fits ? reader.slots : 0;
      left_over(index) = fits ? 0 : 1;
      if (index == 0) slots(left_over.extent(0)) = 0;
    });
  }
};

template <int Lanes, class T>
struct FillSlices {
  RowSource source;
  Span<const int64_t> first_slots;
  Span<Diagonal> diagonals;
  ValueWriter<T> writer;

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    SliceReader<Lanes> reader(warp, source, index);
    for (int64_t slot = first_slots(index); slot < first_slots(index + 1); ++slot) {
      int32_t first_column = 0;
      const uint64_t present = reader.take_diagonal(first_column);
      warp.each([&](int lane) {
        if ((present >> lane & 1) != 0) {
          writer.store(slot * Lanes + lane, source.place(index * Lanes + lane, reader.taken[lane] - 1));
        } else {
          writer.pad(slot * Lanes + lane);
        }
        if (lane % 32 == 0)
          diagonals(slot * diagonals_per_slot<Lanes> + lane / 32) = {first_column,
                                                                     static_cast<uint32_t>(present >> lane)};
      });
    }
  }
};

template <int Lanes>
SliceChoice choose(const Exec& exec, const RowSource& source, int64_t nnz, int value_bytes,
                   const Method& method) {
  const int64_t count = ceil_div(source.rows(), Lanes);
  const auto first_slots = allocate<int64_t>("minimove::plan::first_slots", count + 1, exec);
  const auto left_over = allocate<int64_t>("minimove::plan::left_over", count, exec);
  const int64_t most_slots = std::clamp<int64_t>(2 * nnz / traits_of(method, exec).resident_lanes,
                                                 tuning::lane_entries_least, tuning::lane_entries_most);
  for_each_warp<Lanes>(exec, "minimove::plan::try_slices", count,
                       TrySlices<Lanes>{source, most_slots, first_slots, left_over});
  const int64_t slots = exclusive_scan(exec, "minimove::plan::scan_slots", first_slots);
  const int64_t left = exclusive_scan(exec, "minimove::plan::scan_left_over", left_over);
  // An entry saves its 2 bytes of index. Beside tasks, slices cost a launch and a pass over the tasks' rows.
  const int64_t cost = left > 0 ? method.thresholds.launch_bytes + 2 * left * Lanes * value_bytes : 0;
  if (2 * slots * Lanes <= cost) return {};
  return {first_slots, slots, Lanes, left > 0};
}

}  // namespace

SliceChoice choose_slices(const Exec& exec, const RowSource& source, int64_t nnz, int value_bytes,
                          const Method& method) {
  SliceChoice choice;
  with_processor(method, [&](auto lanes, auto) {
    choice = choose<decltype(lanes)::value>(exec, source, nnz, value_bytes, method);
  });
  return choice;
}

template <class T>
Slices<T> fill_slices(const Exec& exec, const RowSource& source, const SliceChoice& choice,
                      const ValueWriter<T>& writer, const Method& method) {
  Slices<T> slices{choice.first_slots, {}, {}};
  with_processor(method, [&](auto lanes, auto) {
    constexpr int width = decltype(lanes)::value;
    slices.diagonals =
        allocate<Diagonal>("minimove::plan::diagonals", choice.slots * diagonals_per_slot<width>, exec);
    for_each_piece<width>(exec, "minimove::plan::fill_slices", choice.first_slots.extent(0) - 1,
                          SliceCost{choice.first_slots},
                          FillSlices<width, T>{source, choice.first_slots, slices.diagonals,
                                               writer.into(exec, choice.slots * width, slices.stored)});
  });
  return slices;
}

#define MINIMOVE_INSTANTIATE(T)                                                                            \
  template Slices<T> fill_slices(const Exec&, const RowSource&, const SliceChoice&, const ValueWriter<T>&, \
                                 const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
