// A case's matrix in the formats that the peers take: on the device, from 0, with 32-bit indices.
#pragma once

#include "bench/kernels/hyb/operands.hpp"

namespace minimove::driver {

struct PeerMatrix {
  /// CSR's row pointers, COO's row indices, or sliced ELL's slice offsets.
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

/// A peer's product, with the bytes that its format moves.
Implementation peer_product(const std::string& algorithm, const SpmvOperands& operands, int64_t matrix_bytes,
                            Call call);

/// alpha and beta on the host, in the case's precision.
struct HostScalars {
  explicit HostScalars(const SpmvOperands& operands);
  alignas(16) std::byte alpha[16] = {};
  alignas(16) std::byte beta[16] = {};
};

}  // namespace minimove::driver
