// The library's HYB matrix for a case.
#pragma once

#include "bench/kernels/hyb/sparse.hpp"
#include "bench/kernels/library.hpp"
#include "minimove/hyb/hybmv.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove::driver {

template <class T>
HybMatrix<T> convert(const Exec& exec, const HostMatrix& host, const DeviceCsr& csr, Variant variant) {
  const MatrixShape& shape = host.shape;
  const Partition partition = host.spec.partition == HybPartition::user  ? Partition::user
                              : host.spec.partition == HybPartition::max ? Partition::max
                                                                         : Partition::automatic;
  return csr2hyb(exec, shape.rows, shape.cols, Descriptor{static_cast<int>(host.spec.base)},
                 view_of<T>(csr.val), view_of<int64_t>(csr.row_ptr), view_of<int32_t>(csr.col), partition,
                 shape.ell_width, variant);
}

/// Adds the time that it takes to `seconds`. Calls share it, since a copy would allocate scratch memory of
/// its own.
template <class T>
auto timed_plan(const Case& c, Operation op, const HybMatrix<T>& hyb, const Method& method, double& seconds) {
  const Exec& exec = device::queue().exec();
  // The first plan of a process also loads the analysis kernels, which is no part of a plan's cost.
  if (c.timing) HybPlan<T>(exec, op, hyb, method).bytes();
  device::fence();
  const Stopwatch watch;
  auto plan = std::make_shared<const HybPlan<T>>(exec, op, hyb, method);
  seconds += watch.seconds();
  return plan;
}

/// What a plan's product moves, besides reading x and writing y once.
template <class T, class X, class Y>
double matrix_bytes_of(const HybPlan<T>& plan, [[maybe_unused]] const X& x, const Y& y) {
  int64_t bytes = 2 * y.size() * sizeof(T) * (plan.panels() - 1);
  if constexpr (has_tuned) {
    if (plan.nnz() > 0)
      bytes +=
          detail::bytes_moved_tuned(plan.data(), plan.bytes(), detail::product_of<T>(Exec(), 1, x, 0, y));
  }
  return static_cast<double>(bytes);
}

/// The check of a case whose matrix has a negative size.
std::unique_ptr<Problem> negative_size_problem(const MatrixSpec& spec);

/// The case's matrix. Throws Skip if its partition rule does not apply to it.
std::shared_ptr<const HostMatrix> convertible_matrix(const Case& c, const HybSpec& spec);

/// A small sound matrix, for probes to spoil.
struct ProbeMatrix {
  explicit ProbeMatrix(const Case& c);
  HostMatrix host;
  DeviceCsr csr;
};

}  // namespace minimove::driver
