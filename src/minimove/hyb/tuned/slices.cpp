#include "minimove/hyb/tuned/slices.hpp"
#include "minimove/core/reductions.hpp"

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
  }

  /// Each slot takes the lowest diagonal on which a lane has its next entry; so rows at a mesh's boundary,
  /// which lack some neighbours, still line up. Returns the lanes that have an entry on it: none once all are
  /// taken.
  KOKKOS_INLINE_FUNCTION uint64_t take_diagonal(int32_t& first_column) {
    const auto next = warp_.template collect<int32_t>([&](int lane) {
      return taken[lane] < length[lane] ? source_.column(first_row_ + lane, taken[lane]) - lane : INT32_MAX;
    });
    first_column = warp_.min(next);
    const uint64_t present =
        warp_.votes([&](int lane) { return next[lane] == first_column && next[lane] != INT32_MAX; });
    warp_.each([&](int lane) { taken[lane] += static_cast<int64_t>(present >> lane & 1); });
    return present;
  }

  /// The slots that the rows need, or -1 if that is more than `most`.
  KOKKOS_INLINE_FUNCTION int64_t count_slots(int64_t most) {
    int64_t slots = 0;
    for (int32_t first_column = 0; take_diagonal(first_column) != 0;) {
      ++slots;
      if (warp_.votes([&](int lane) { return slots + length[lane] - taken[lane] > most; }) != 0) return -1;
    }
    return slots;
  }

  typename Warp<Lanes>::template Private<int64_t> length, taken;

 private:
  const Warp<Lanes>& warp_;
  const RowSource& source_;
  int64_t first_row_;
};

template <int Lanes>
struct TrySlices {
  RowSource source;
  int64_t most_slots;
  double slots_an_entry;
  Span<const int64_t> earlier;     ///< The first slots of a stricter try, if any, whose slices stand.
  Span<int64_t> slots, left_over;  ///< The second is 1 for a slice whose entries are left to tasks.

  KOKKOS_INLINE_FUNCTION void operator()(const Warp<Lanes>& warp, int64_t index) const {
    SliceReader<Lanes> reader(warp, source, index);
    const auto rows = static_cast<double>(smaller<int64_t>(Lanes, source.rows() - index * Lanes));
    const auto affordable =
        static_cast<int64_t>(slots_an_entry * static_cast<double>(warp.sum(reader.length)) / rows);
    const int64_t known = earlier.extent(0) > 0 ? earlier(index + 1) - earlier(index) : 0;
    const int64_t needed = known > 0 ? known : reader.count_slots(smaller(most_slots, affordable));
    warp.once([&] {
      slots(index) = larger<int64_t>(needed, 0);
      left_over(index) = needed < 0 ? 1 : 0;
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
  const auto left_over = allocate<int64_t>("minimove::plan::left_over", count, exec);
  const int64_t most_slots = std::clamp<int64_t>(4 * nnz / traits_of(method, exec).resident_lanes,
                                                 tuning::lane_entries_least, tuning::lane_entries_most);
  struct Tried {
    Vector<int64_t> first_slots;
    int64_t slots, left;
  };
  const auto try_slices = [&](double slots_an_entry, const Span<const int64_t>& earlier) {
    const auto first_slots = allocate<int64_t>("minimove::plan::first_slots", count + 1, exec);
    for_each_warp<Lanes>(
        exec, "minimove::plan::try_slices", count,
        TrySlices<Lanes>{source, most_slots, slots_an_entry, earlier, first_slots, left_over});
    return Tried{first_slots, exclusive_scan(exec, "minimove::plan::scan_slots", first_slots),
                 exclusive_scan(exec, "minimove::plan::scan_left_over", left_over)};
  };
  Tried tried = try_slices(tuning::usual_slots, {});
  // A few ragged slices, as at the corners of a grid, are better padded than given a launch of their own.
  if (tried.left > 0 && tried.left < count / 2) {
    const Tried padded = try_slices(tuning::most_slots, tried.first_slots);
    if (padded.left == 0 &&
        static_cast<double>(padded.slots * Lanes) <= tuning::usual_slots * static_cast<double>(nnz))
      tried = padded;
  }
  const auto& [first_slots, slots, left] = tried;
  // An entry saves its 2 bytes of index. Beside tasks, slices cost a launch, and more for each row that they
  // leave.
  const int64_t cost =
      left > 0 ? method.thresholds.launch_bytes + tuning::left_row_values * left * Lanes * value_bytes : 0;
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
    // A warp takes several short slices, unless the device would then lack work.
    const int64_t count = static_cast<int64_t>(choice.first_slots.extent(0)) - 1;
    const int64_t most = smaller(method.shapes.warp_slots * count / choice.slots,
                                 count * width / traits_of(method, exec).resident_lanes);
    slices.slices_a_warp = static_cast<int>(std::clamp<int64_t>(most, 1, tuning::most_warp_slices));
    slices.diagonals =
        allocate<Diagonal>("minimove::plan::diagonals", choice.slots * diagonals_per_slot<width>, exec);
    for_each_piece<width>(exec, "minimove::plan::fill_slices", count, SliceCost{choice.first_slots},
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
