#pragma once

#include "common/model/system.hpp"

namespace minimove::driver::device {

/// What Kokkos says of itself.
struct KokkosFacts {
  std::string version, backend, host_backend;
  std::vector<std::pair<std::string, bool>> options;
  int host_threads = 1;
};

KokkosFacts query_kokkos();

/// What the runtime says of the GPU, which leaves out its place in the host. Only on a GPU back end.
Device query_gpu();

/// Their PCI addresses, in the runtime's order; only in a build with CUDA's or HIP's runtime, where it needs
/// no Session. Throws MachineError if there is none.
std::vector<std::string> visible_gpus();

}  // namespace minimove::driver::device
