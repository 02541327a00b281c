// One command line of rocsparse-bench, for the plain run and for the --bench-x sweeps.
#pragma once

#include "bench/rocm/bench.hpp"

namespace minimove::driver {

BenchFlags parse_rocsparse_flags(const Names& arguments);

Case rocsparse_case(const BenchFlags& flags);

/// Upstream's figures for a result, and its two lines.
struct SparseRow {
  explicit SparseRow(const Result& result);
  double milliseconds, gflops = 0, gbytes = 0;
  std::string legend, data;
};

/// A command line with --bench-x.
int rocsparse_sweep(const Names& arguments, Invocation invocation);

}  // namespace minimove::driver
