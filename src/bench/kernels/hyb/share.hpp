// One rank's rows of a matrix that the ranks share.
#pragma once

#include "bench/device/team.hpp"
#include "bench/kernels/hyb/sparse.hpp"

namespace minimove::driver {

/// Every rank calls it, and gets its rows of op(A). Their columns number the rank's own part of x first, and
/// then its halo.
std::shared_ptr<const HostMatrix> shared_rows(const Case& c, const ProductParameters& own);

/// The entries of such rows that need only the rank's own part of x, and those that need the halo.
struct SplitRows {
  SplitRows(const HostMatrix& rows, Precision precision);

  HostMatrix interior;
  std::vector<int32_t> boundary_rows;
  HostMatrix boundary;  ///< Only those rows. Its columns are the halo's.
};

}  // namespace minimove::driver
