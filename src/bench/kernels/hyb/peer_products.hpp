// What the peers of the product are given, and the formats that they take.
#pragma once

#include "bench/device/team.hpp"
#include "bench/kernels/hyb/sparse.hpp"
#include "bench/kernels/peers.hpp"

namespace minimove::driver {

/// What a peer is given.
struct SpmvOperands {
  static constexpr const char* kernel = "SpMV";
  Precision precision;
  Trans trans;
  std::complex<double> alpha, beta;
  const HostMatrix& a;
  std::byte *x, *y;
  double vector_bytes;
  int64_t vectors = 1;
  VectorLayout layout = VectorLayout::right;

  int64_t x_length() const { return trans == Trans::n ? a.shape.cols : a.shape.rows; }
  int64_t y_length() const { return trans == Trans::n ? a.shape.rows : a.shape.cols; }
  bool by_rows() const { return layout == VectorLayout::right; }
  /// The leading dimension of an x or y whose vectors have this length.
  int64_t leading(int64_t length) const { return by_rows() ? vectors : length; }
};

/// The same for a distributed product. `a` has this rank's rows of op(A), and x its own part first.
struct SharedSpmvOperands {
  static constexpr const char* kernel = "distributed SpMV";
  Team& team;
  Precision precision;
  std::complex<double> alpha, beta;
  const HostMatrix& a;
  std::byte *x, *y;
  double vector_bytes;  ///< The mean over the ranks.
};

/// On the device, from 0, with 32-bit indices.
struct PeerMatrix {
  /// CSR's or BSR's row pointers, COO's row indices, or sliced ELL's slice offsets.
  std::shared_ptr<std::byte> first, columns, values;
  int64_t stored = 0;  ///< Entries, with any padding.
  int64_t bytes = 0;

  int32_t* first_data() const { return reinterpret_cast<int32_t*>(first.get()); }
  int32_t* column_data() const { return reinterpret_cast<int32_t*>(columns.get()); }
};

PeerMatrix upload_csr(const SpmvOperands& operands);
PeerMatrix upload_coo(const SpmvOperands& operands);

/// Column-major within each slice, padded with column -1. Throws Skip if padding would swamp it.
PeerMatrix upload_sliced_ell(const SpmvOperands& operands, int64_t slice_rows);

/// The square blocks of BSR.
struct Blocks {
  int64_t size = 1;
  bool by_rows = true;  ///< How a block's values lie.

  std::string name() const { return fmt::format("BSR {0}x{0} by {1}", size, by_rows ? "rows" : "columns"); }
};

/// Each size up to 8 of the dense blocks that a matrix consists of, in both orders.
std::vector<Blocks> dense_blocks_of(const Csr& csr);
PeerMatrix upload_bsr(const SpmvOperands& operands, const Blocks& blocks);

/// A peer's product, with the bytes that its format moves.
Implementation peer_product(const std::string& algorithm, const SpmvOperands& operands, int64_t matrix_bytes,
                            Call call);

/// alpha and beta on the host, in the case's precision.
struct HostScalars {
  explicit HostScalars(const SpmvOperands& operands);
  alignas(16) std::byte alpha[16] = {};
  alignas(16) std::byte beta[16] = {};
};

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
