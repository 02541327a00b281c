#include "minimove/core/tuned/tuning.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::detail {

/// Work items of equal size, so that a long row is no cliff.
template <class T>
void write_hyb_tuned(const Exec& exec, const HybWriter<T>& writer, int64_t coo_nnz) {
  constexpr int64_t tile_rows = tuning::conversion.tile_rows;
  constexpr int64_t tile_slots = tuning::conversion.tile_slots;
  constexpr int64_t band = tuning::conversion.band;
  constexpr int64_t run = tuning::conversion.coo_run;
  const int64_t slot_tiles = ceil_div(writer.width, tile_slots);
  for_each(
      exec, "minimove::csr2hyb::ell", ceil_div(writer.rows, tile_rows * band) * band * slot_tiles,
      KOKKOS_LAMBDA(int64_t item) {
        const int64_t first_row = (item / band / slot_tiles * band + item % band) * tile_rows;
        const int64_t first_slot = item / band % slot_tiles * tile_slots;
        for (int64_t slot = first_slot; slot < smaller(writer.width, first_slot + tile_slots); ++slot) {
          for (int64_t row = first_row; row < smaller(writer.rows, first_row + tile_rows); ++row) {
            writer.write_ell(row, slot);
          }
        }
      });
  for_each(
      exec, "minimove::csr2hyb::coo", ceil_div(coo_nnz, run), KOKKOS_LAMBDA(int64_t item) {
        int64_t row = partition_point<int64_t>(
            0, writer.rows, [&](int64_t r) { return writer.overflow(r + 1) <= item * run; });
        for (int64_t e = item * run; e < smaller(coo_nnz, (item + 1) * run); ++e) {
          while (writer.overflow(row + 1) <= e) ++row;
          writer.write_coo(row, e);
        }
      });
}

/// Neighbouring GPU threads write neighbouring CSR entries, and a long row is shared out.
template <class T>
void write_csr_tuned(const Exec& exec, const CsrWriter<T>& writer) {
  constexpr int64_t sharers = tuning::conversion.sharers;
  constexpr int64_t run = tuning::conversion.coo_run;
  for_each(
      exec, "minimove::hyb2csr::ell", writer.pattern.width > 0 ? writer.pattern.rows * sharers : 0,
      KOKKOS_LAMBDA(int64_t item) {
        const int64_t row = item / sharers;
        for (int64_t slot = item % sharers; slot < writer.pattern.width; slot += sharers) {
          if (writer.pattern.is_padding(row, slot)) break;
          writer.write_ell(row, slot);
        }
      });
  for_each(
      exec, "minimove::hyb2csr::coo", ceil_div(writer.pattern.coo_nnz, run), KOKKOS_LAMBDA(int64_t item) {
        int64_t end = 0;
        for (int64_t e = item * run; e < smaller(writer.pattern.coo_nnz, (item + 1) * run); ++e) {
          const int64_t row = writer.pattern.coo_row(e) - writer.pattern.base;
          if (e >= end) end = writer.pattern.coo_begin(row + 1);
          writer.write_coo(row, e, end);
        }
      });
}

#define MINIMOVE_INSTANTIATE(T)                                             \
  template void write_hyb_tuned(const Exec&, const HybWriter<T>&, int64_t); \
  template void write_csr_tuned(const Exec&, const CsrWriter<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove::detail
