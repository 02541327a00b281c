// The two bench programs of ROCm. Each takes the words after its name, and returns the exit status.
#pragma once

#include "bench/run/runner.hpp"

namespace minimove::driver {

int rocblas_bench_command(const Names& arguments, const Invocation& invocation);
int rocsparse_bench_command(const Names& arguments, Invocation invocation);

}  // namespace minimove::driver
