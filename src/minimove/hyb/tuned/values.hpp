// Copying a matrix's values into a plan.
#pragma once

#include "minimove/hyb/tuned/format.hpp"

namespace minimove::detail {

template <class T>
struct ValueWriter {
  Span<const T> ell_val, coo_val;
  bool conjugate, changing;
  Span<T> values;
  Span<uint32_t> origins;

  /// Allocates `count` values for `stored`, and returns a writer of them.
  ValueWriter into(const Exec& exec, int64_t count, StoredValues<T>& stored) const {
    stored.values = allocate<T>("minimove::plan::values", count, exec);
    if (changing) stored.origins = allocate<uint32_t>("minimove::plan::origins", count, exec);
    return {ell_val, coo_val, conjugate, changing, stored.values, stored.origins};
  }

  /// Stores the entry that lies at `place` of A.
  KOKKOS_FORCEINLINE_FUNCTION void store(int64_t at, int64_t place) const {
    if (place >= 0) prefetch_far(ell_val.data() + place + tuning::cpu_ell_rows_ahead);
    values(at) = conjugate_if(conjugate, place >= 0 ? ell_val(place) : coo_val(~place));
    if (changing) origins(at) = static_cast<uint32_t>(place >= 0 ? place : ell_val.extent(0) + ~place);
  }

  KOKKOS_FORCEINLINE_FUNCTION void pad(int64_t at) const {
    values(at) = T(0);
    if (changing) origins(at) = no_origin;
  }
};

}  // namespace minimove::detail
