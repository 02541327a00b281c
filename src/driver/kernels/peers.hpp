// Other libraries' versions of our kernels. They run on our operands, so one check and one clock serve all.
#pragma once

#include "driver/kernels/hyb/sparse.hpp"

namespace minimove::driver {

struct SwapOperands {
  Precision precision;
  int64_t n;
  std::byte* x;
  int64_t incx;
  std::byte* y;
  int64_t incy;
  std::function<double()> moved_bytes;
};

/// A vector is a matrix of one row, whose leading dimensions are its increments.
struct TransferOperands {
  bool to_device, blocking, matrix;
  int64_t rows, cols, elem_size;
  Output from, to;
  int64_t from_leading, to_leading;
};

struct SpmvOperands {
  const Case& c;
  const HostMatrix& a;
  std::byte *x, *y;
  double vector_bytes;
};

struct InversionOperands {
  Precision precision;
  int64_t n;
  std::byte *p, *q;
  int base;
};

// Each throws Skip if this build has no such peer.
Candidates peer_swap(Contender peer, const SwapOperands& operands);
Candidates peer_transfer(Contender peer, const std::vector<TransferOperands>& legs);
Candidates peer_spmv(Contender peer, const SpmvOperands& operands);
Candidates peer_inversion(Contender peer, const InversionOperands& operands);

// One file defines each of these, where its library was found.
Candidates kokkos_kernels_swap(const SwapOperands& operands);
Candidates kokkos_kernels_spmv(const SpmvOperands& operands);
Candidates vendor_swap(const SwapOperands& operands);
Candidates vendor_transfer(const std::vector<TransferOperands>& legs);
Candidates vendor_spmv(const SpmvOperands& operands);
Candidates vendor_inversion(const InversionOperands& operands);

}  // namespace minimove::driver
