#include "minimove/hyb/tuned/even_rows.hpp"
#include "minimove/core/reductions.hpp"

namespace minimove::detail {
namespace {

int64_t longest_row(const Exec& exec, const EntryList& entries) {
  return reduce<Reduction::largest>(
      exec, "minimove::plan::longest_row", entries.rows,
      KOKKOS_LAMBDA(int64_t row) { return entries.length(row); });
}

template <class T>
struct FillEvenRows {
  EntryList entries;
  int lanes, slots, sharer_bits;
  Span<int32_t> columns;
  ValueWriter<T> writer;

  KOKKOS_INLINE_FUNCTION void operator()(int64_t at) const {
    const int64_t lane = at / lanes / slots * lanes + at % lanes;
    const int64_t row = lane >> sharer_bits;
    const int64_t k = (at / lanes % slots << sharer_bits) + (lane - (row << sharer_bits));
    if (row < entries.rows && k < entries.length(row)) {
      columns(at) = entries.columns(entries.row_begin(row) + k);
      writer.store(at, entries.places(entries.row_begin(row) + k));
    } else {
      columns(at) = -1;
      writer.pad(at);
    }
  }
};

}  // namespace

template <class T>
EvenRows<T> try_even_rows(const Exec& exec, const EntryList& entries, bool scattered,
                          const ValueWriter<T>& writer, const Method& method) {
  const bool cached = entries.count * static_cast<int64_t>(sizeof(T) + 4) <= cache_share(method, exec, 0.5);
  if (method.processor != Processor::gpu || !(scattered || cached)) return {};
  const int64_t longest = longest_row(exec, entries);
  // Few rows are shared among lanes, but never so many that the warps would not all run at once.
  const int64_t lanes_at_once = larger<int64_t>(method.lanes, traits_of(method, exec).resident_lanes / 2);
  int bits = 0;
  while (2 << bits <= method.lanes && entries.rows * (2 << bits) <= lanes_at_once &&
         longest >= int64_t{tuning::least_sharer_entries} * (2 << bits))
    ++bits;
  const int64_t slots = ceil_div(longest, int64_t{1} << bits), lanes = entries.rows << bits;
  const int64_t count = slots * round_up(lanes, method.lanes);
  const bool leaves_device_idle = slots > tuning::few_even_slots && 2 * lanes < lanes_at_once;
  if (leaves_device_idle || slots > INT32_MAX / method.lanes ||
      static_cast<double>(count) > tuning::most_even_slots * static_cast<double>(entries.count))
    return {};

  EvenRows<T> even{
      allocate<int32_t>("minimove::plan::even_columns", count, exec), {}, static_cast<int>(slots), bits};
  for_each(exec, "minimove::plan::fill_even_rows", count,
           FillEvenRows<T>{entries, method.lanes, even.slots, bits, even.columns,
                           writer.into(exec, count, even.stored)});
  fence(exec, "minimove::plan::fill_even_rows");
  return even;
}

#define MINIMOVE_INSTANTIATE(T)                                                                  \
  template EvenRows<T> try_even_rows(const Exec&, const EntryList&, bool, const ValueWriter<T>&, \
                                     const Method&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
