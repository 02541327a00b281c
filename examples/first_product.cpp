// y = A x, from the CSR arrays of A = [1 2]
//                                     [0 3]
#include <iostream>
#include <minimove/minimove.hpp>
#include <vector>

template <class T>
Kokkos::View<T*> to_device(const std::vector<T>& host) {
  Kokkos::View<T*> device("device", host.size());
  Kokkos::deep_copy(device, Kokkos::View<const T*, Kokkos::HostSpace>(host.data(), host.size()));
  return device;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const auto row_ptr = to_device<int>({0, 2, 3});
  const auto columns = to_device<int>({0, 1, 1});
  const auto values = to_device<double>({1, 2, 3});
  const minimove::HybPlan<double> plan(exec, minimove::Operation::none, 2, 2, minimove::Descriptor{}, values,
                                       row_ptr, columns);

  const auto x = to_device<double>({1, 10});
  const Kokkos::View<double*> y("y", plan.rows());
  minimove::hybmv(exec, 1.0, plan, x, 0.0, y);  // y = 1.0 A x + 0.0 y
  exec.fence();                                 // The plan, x and y must live until here.

  const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
  std::cout << "y = " << result(0) << ", " << result(1) << '\n';
}
