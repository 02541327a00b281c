// Builds a HYB matrix or a plan from a Kokkos Kernels matrix. Only this header needs Kokkos Kernels.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

#include "minimove/hyb/hybmv.hpp"

namespace minimove {

/// The rows need not be sorted: the conversion keeps their order, and the products take any. Blocks.
template <class Scalar, class Ordinal, class Device, class Traits, class Offset>
HybMatrix<std::remove_const_t<Scalar>> csr2hyb(
    const Exec& exec, const KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, Traits, Offset>& matrix,
    Partition partition = Partition::automatic, int64_t user_width = 0) {
  return csr2hyb(exec, matrix.numRows(), matrix.numCols(), Descriptor{}, matrix.values, matrix.graph.row_map,
                 matrix.graph.entries, partition, user_width);
}

/// With Values::changing, the plan's update_values takes matrix.values. Blocks.
template <class Scalar, class Ordinal, class Device, class Traits, class Offset>
HybPlan<std::remove_const_t<Scalar>> make_plan(
    const Exec& exec, Operation op,
    const KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, Traits, Offset>& matrix,
    Values values = Values::fixed, const Method& method = Variant::tuned) {
  return {exec,
          op,
          matrix.numRows(),
          matrix.numCols(),
          Descriptor{},
          matrix.values,
          matrix.graph.row_map,
          matrix.graph.entries,
          values,
          method};
}

}  // namespace minimove
