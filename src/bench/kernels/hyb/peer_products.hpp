// Every way in which the peers can compute a product.
#pragma once

#include "bench/kernels/hyb/operands.hpp"

namespace minimove::driver {

/// The transpose, with sorted rows. `a` has fewer than 2^31 entries.
HostMatrix transpose_of(const HostMatrix& a, Precision precision, bool conjugated);

/// Serves one problem, and must outlive the candidates that it gives.
class PeerProducts {
 public:
  explicit PeerProducts(const Peers<SpmvOperands>& peers = Peers<SpmvOperands>::all()) : peers_(peers) {}

  /// A plan for op T or C holds a transposed copy, so each peer is also given one to multiply untransposed.
  /// Throws Skip.
  Candidates candidates(Contender variant, const SpmvOperands& operands);

 private:
  const Peers<SpmvOperands>& peers_;
  std::optional<HostMatrix> transpose_;  ///< Made once, for all the peers.
};

}  // namespace minimove::driver
