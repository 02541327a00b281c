// Sums, maxima and scans of counts. Each blocks.
//
// Kokkos's own have races on HIP, and can be wrong in silence (kokkos/kokkos 9511 and 8648). There they are
// made of parallel_for alone.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/core/runtime.hpp"

namespace minimove::detail {

enum class Reduction { sum, largest };

template <Reduction Kind, class Term>
struct AddTerm {
  Term term;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t i, int64_t& so_far) const {
    so_far = Kind == Reduction::sum ? so_far + term(i) : larger<int64_t>(so_far, term(i));
  }
};

template <Reduction Kind, class Term>
struct AddTermsAtomically {
  AddTerm<Kind, Term> add;
  int64_t count, work_items;
  int64_t* result;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t item) const {
    int64_t own = 0;
    for (int64_t i = item; i < count; i += work_items) add(i, own);
    if (own == 0) return;
    Kind == Reduction::sum ? Kokkos::atomic_fetch_add(result, own) : Kokkos::atomic_fetch_max(result, own);
  }
};

template <Reduction Kind, class Term>
int64_t reduce_with_atomics(const Exec& exec, const char* label, int64_t count, const Term& term) {
  const auto result = allocate<int64_t>(label, 1, exec);
  Kokkos::deep_copy(exec, result, 0);
  const int64_t work_items = smaller<int64_t>(count, 1 << 16);
  for_each(exec, label, work_items, AddTermsAtomically<Kind, Term>{{term}, count, work_items, result.data()});
  return fetch(exec, result, 0);
}

/// Of term(i) for i in [0, count). No term may be negative. With no terms it is 0.
template <Reduction Kind, class Term>
int64_t reduce(const Exec& exec, const char* label, int64_t count, const Term& term) {
  if constexpr (on_hip) {
    return reduce_with_atomics<Kind>(exec, label, count, term);
  } else {
    int64_t result = 0;
    using Reducer = std::conditional_t<Kind == Reduction::sum, Kokkos::Sum<int64_t>, Kokkos::Max<int64_t>>;
    Kokkos::parallel_reduce(label, Range(exec, 0, count), AddTerm<Kind, Term>{term}, Reducer(result));
    fence(exec, label);
    return larger<int64_t>(result, 0);
  }
}

/// Replaces sizes by their exclusive prefix sums and returns the total.
int64_t exclusive_scan(const Exec& exec, const char* label, const Span<int64_t>& sizes);

/// The same, with parallel_for alone.
int64_t scan_in_pieces(const Exec& exec, const char* label, const Span<int64_t>& sizes);

}  // namespace minimove::detail
