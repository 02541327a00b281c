#include "driver/kernels/peers.hpp"

namespace minimove::driver {
namespace {

[[noreturn]] void no_peer(Contender peer, const char* kernel) {
  throw Skip(fmt::format("this build has no {} peer for {}", name_of(peer), kernel));
}

}  // namespace

Candidates peer_swap(Contender peer, [[maybe_unused]] const SwapOperands& operands) {
#ifdef MINIMOVE_HAVE_KOKKOS_KERNELS
  if (peer == Contender::kokkos_kernels) return kokkos_kernels_swap(operands);
#endif
#ifdef MINIMOVE_HAVE_VENDOR_BLAS
  if (peer == Contender::vendor) return vendor_swap(operands);
#endif
  no_peer(peer, "swap");
}

Candidates peer_transfer(Contender peer, [[maybe_unused]] const std::vector<TransferOperands>& legs) {
#ifdef MINIMOVE_HAVE_VENDOR_BLAS
  if (peer == Contender::vendor) return vendor_transfer(legs);
#endif
  no_peer(peer, "transfers");
}

Candidates peer_spmv(Contender peer, const SpmvOperands& operands) {
  if (operands.a.shape.nnz == 0 || operands.a.shape.nnz > INT32_MAX)
    throw Skip("the peers run on matrices of 1 to 2^31 - 1 entries");
#ifdef MINIMOVE_HAVE_KOKKOS_KERNELS
  if (peer == Contender::kokkos_kernels) return kokkos_kernels_spmv(operands);
#endif
#ifdef MINIMOVE_HAVE_VENDOR_SPARSE
  if (peer == Contender::vendor) return vendor_spmv(operands);
#endif
  no_peer(peer, "SpMV");
}

Candidates peer_inversion(Contender peer, [[maybe_unused]] const InversionOperands& operands) {
#ifdef MINIMOVE_HAVE_VENDOR_INVERSION
  if (peer == Contender::vendor) return vendor_inversion(operands);
#endif
  no_peer(peer, "inversion");
}

}  // namespace minimove::driver
