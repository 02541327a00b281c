// Every kernel on an instance of a GPU other than Kokkos's own.
#include "minimove/core/gpu_api.hpp"
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

#if MINIMOVE_GPU_RUNTIME && KOKKOS_VERSION >= 40600

int device_holding(const void* data) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
#else
  hipPointerAttribute_t attributes{};
#endif
  MINIMOVE_GPU_CALL(PointerGetAttributes, &attributes, data);
  return attributes.device;
}

void run_every_kernel(const Exec& exec) {
  const int device = detail::device_of(exec);
  // First used on Kokkos's own GPU, so that its events have to move.
  const TransferWorkspace staging(Variant::tuned, 4096);
  const auto send = [&](const Exec& on, const auto& host) {
    using T = typename std::decay_t<decltype(host)>::value_type;
    const auto array = detail::allocate<T>("test", 2 * host.size(), on);
    const Span<const T, Kokkos::HostSpace> source(host.data(), host.size());
    set_vector(on, host.size(), sizeof(T), source, 1, array, 2, staging);
    set_vector(on, host.size(), sizeof(T), source, 1, array, 1, staging);
    return Vector<T>(array, std::pair<size_t, size_t>(0, host.size()));
  };
  const auto a = stencil<double>(9, 9, 4);
  const auto x = Draw(1).numbers<double>(81), y = Draw(2).numbers<double>(81);
  send(Exec(), x);

  const auto hyb =
      csr2hyb(exec, 81, 81, Descriptor{}, send(exec, a.val), send(exec, a.row_ptr), send(exec, a.col));
  const HybPlan<double> plan(exec, Operation::transpose, hyb);
  const auto device_x = send(exec, x), device_y = send(exec, y);
  const Graph graph(exec, [&](const Queue& queue) {
    hybmv(queue, 2, plan, device_x, 1, device_y);
    swap(queue, 81, device_x, 1, device_y, 1);
  });
  graph.replay();
  exec.fence();
  EXPECT_EQ(download(device_x), a.times(Operation::transpose, 2, x, 1, y));
  EXPECT_EQ(download(device_y), x);
  EXPECT_EQ(device_holding(hyb.ell_val.data()), device);

  const int64_t n = 5000;
  const auto p = Draw(3).permutation<int32_t>(n, 0);
  std::vector<int32_t> inverse(n);
  for (int32_t i = 0; i < n; ++i) inverse[p[i]] = i;
  const PermutationWorkspace here(exec, n, methods().back()), elsewhere(n, methods().back());
  EXPECT_EQ(device_holding(here.data()), device);
  const auto device_p = send(exec, p);
  for (const PermutationWorkspace* workspace : {&here, &elsewhere}) {
    const auto q = send(exec, p);
    inverse_permutation(exec, n, device_p, q, 0, *workspace);
    EXPECT_EQ(workspace->moved_bytes(exec, n, 4) > 8 * n, workspace == &here);
    exec.fence();
    EXPECT_EQ(download(q), inverse);
  }
}

TEST(SecondGpu, RunsEveryKernelOnItsOwnMemory) {
  int count = 0;
  MINIMOVE_GPU_CALL(GetDeviceCount, &count);
  if (count < 2) GTEST_SKIP() << "there is only one GPU";
  MINIMOVE_GPU(Stream_t) stream{};
  MINIMOVE_GPU_CALL(SetDevice, (detail::device_of(Exec()) + 1) % count);
  MINIMOVE_GPU_CALL(StreamCreate, &stream);
  run_every_kernel(Exec(stream));
  MINIMOVE_GPU_CALL(StreamDestroy, stream);
  MINIMOVE_GPU_CALL(SetDevice, detail::device_of(Exec()));
}

#else

TEST(SecondGpu, RunsEveryKernelOnItsOwnMemory) {
  GTEST_SKIP() << "this needs CUDA or HIP, the tuned tier, and Kokkos 4.6";
}

#endif

}  // namespace
}  // namespace minimove::test
