// The rows of op(A) whose entries lie on diagonals.
#pragma once

#include "minimove/hyb/tuned/source.hpp"
#include "minimove/hyb/tuned/values.hpp"

namespace minimove::detail {

struct SliceChoice {
  Vector<int64_t> first_slots;  ///< As in Slices. Empty if slices would not pay.
  int64_t slots = 0;
  int rows_a_slice = 1;
  bool leaves_entries = true;  ///< Whether any are left for tasks.
};

/// Blocks.
SliceChoice choose_slices(const Exec& exec, const RowSource& source, int64_t nnz, int value_bytes,
                          const Method& method);

template <class T>
Slices<T> fill_slices(const Exec& exec, const RowSource& source, const SliceChoice& choice,
                      const ValueWriter<T>& writer, const Method& method);

}  // namespace minimove::detail
