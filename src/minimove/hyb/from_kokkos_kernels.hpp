// Builds a HYB matrix from a Kokkos Kernels matrix. Only this header needs Kokkos Kernels.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

#include "minimove/hyb/matrix.hpp"

namespace minimove {

/// The rows need not be sorted: the conversion keeps their order, and the products take any. Blocks.
template <class Scalar, class Ordinal, class Device, class Traits, class Offset>
HybMatrix<std::remove_const_t<Scalar>> csr2hyb(
    const Exec& exec, const KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, Traits, Offset>& matrix,
    Partition partition = Partition::automatic, int64_t user_width = 0) {
  return csr2hyb(exec, matrix.numRows(), matrix.numCols(), Descriptor{}, matrix.values, matrix.graph.row_map,
                 detail::as_integers<int32_t>(exec, matrix.graph.entries), partition, user_width);
}

}  // namespace minimove
