#include <iostream>
#include <minimove/minimove.hpp>
#include <vector>

namespace {

template <class T>
minimove::Vector<T> on_device(const std::vector<T>& values) {
  const minimove::Vector<T> device("example", values.size());
  Kokkos::deep_copy(device, minimove::Span<const T, Kokkos::HostSpace>(values.data(), values.size()));
  return device;
}

template <class View>
void expect(const View& view, const std::vector<typename View::value_type>& values) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  std::cout << (std::equal(values.begin(), values.end(), host.data(), host.data() + host.size())
                    ? "as documented\n"
                    : "WRONG\n");
}

void run_examples() {
  const Kokkos::DefaultExecutionSpace exec;
#include "examples.inc"
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  run_examples();
}
