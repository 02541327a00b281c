// What Kokkos's profiling callbacks see of the library.
#include "minimove/core/gpu_api.hpp"
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

struct Seen {
  std::vector<std::string> kernels, allocations, fences;
  std::vector<uint32_t> instances;
  bool sees_fences;
};
Seen seen;

Seen watch(const std::function<void()>& calls) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto kernel = [](const char* label, uint32_t instance, uint64_t*) {
    seen.kernels.emplace_back(label);
    seen.instances.push_back(instance);
  };
  seen = {};
  tools::set_begin_parallel_for_callback(kernel);
  tools::set_begin_parallel_reduce_callback(kernel);
  tools::set_begin_parallel_scan_callback(kernel);
  // On a GPU, Kokkos 4 reports a scratch allocation of 0 bytes for every team launch.
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, uint64_t bytes) {
        if (bytes > 0) seen.allocations.emplace_back(label);
      });
  // Kokkos itself fences around each kernel while a tool is listening, and on SYCL to reuse a functor's
  // buffer.
  seen.sees_fences = detail::watch_fences([](const char* label, uint32_t, uint64_t*) {
    const std::string name = label;
    if (name.rfind("Kokkos::Tools", 0) != 0 && name.rfind("Kokkos::SYCLInternal::USMObject", 0) != 0)
      seen.fences.push_back(name);
  });
  calls();
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_begin_parallel_reduce_callback(nullptr);
  tools::set_begin_parallel_scan_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);
  detail::watch_fences(nullptr);
  return seen;
}

/// One call of each asynchronous routine, on operands that are made beforehand.
struct Calls {
  Calls(const Method& which, int64_t side)
      : n(side * side), method(which), a(stencil<double>(side, side, 3).to_hyb()), workspace(n, which) {
    if (method.tuned()) plan.emplace(Exec(), Operation::none, a, Values::changing, method);
  }

  void operator()(const Queue& queue) const {
    swap(queue, n, x, 1, y, 1, method);
    swap(queue, n / 2, x, 2, y, -1, method);
    if (!method.tuned()) {
      hybmv(queue, Operation::transpose, 2, a, x, 1, y);
    } else {
      HybPlan<double>(*plan).update_values(queue, a);
      hybmv(queue, 2, *plan, x, 1, y);
      hybmv(queue, 2, *plan, xs, 1, ys);
    }
    inverse_permutation(queue, n, p, q, 0, workspace);
    apply_permutation(queue, q, y, x);
    identity_permutation(queue, n, p, method);
  }

  int64_t n;
  Method method;
  HybMatrix<double> a;
  std::optional<HybPlan<double>> plan;
  Kokkos::View<double**, Kokkos::LayoutRight, DeviceSpace> xs{"xs", static_cast<size_t>(n), 2},
      ys{"ys", static_cast<size_t>(n), 2};
  PermutationWorkspace workspace;
  Vector<double> x = upload(Draw(1).numbers<double>(n)), y = upload(Draw(2).numbers<double>(n));
  Vector<int32_t> p = upload(Draw(3).permutation<int32_t>(n, 0)), q{"q", static_cast<size_t>(n)};
};

/// The parameter is the side of the mesh. Only at the large one does a GPU take every tuned kernel.
class MannersAt : public testing::TestWithParam<int64_t> {};
INSTANTIATE_TEST_SUITE_P(Manners, MannersAt, testing::Values(46));
INSTANTIATE_TEST_SUITE_P(MannersLarge, MannersAt, testing::Values(200));

using Labels = std::vector<std::string>;

Labels foreign(Labels labels) {
  const auto is_known = [](const std::string& label) {
    return label.rfind("minimove::", 0) == 0 || label.rfind("Kokkos::", 0) == 0;
  };
  labels.erase(std::remove_if(labels.begin(), labels.end(), is_known), labels.end());
  return labels;
}

TEST_P(MannersAt, ARepeatedCallDoesNotAllocate) {
  for (const Method& method : methods()) {
    const Calls calls(method, GetParam());
    calls(Exec());
    const Seen found = watch([&] { calls(Exec()); });
    EXPECT_GE(found.kernels.size(), 6U);
    EXPECT_EQ(foreign(found.kernels), Labels());
    EXPECT_EQ(found.allocations, Labels());
  }
}

TEST_P(MannersAt, ARepeatedCallDoesNotFence) {
  const Seen control = watch([] { Exec().fence(); });
  if (!control.sees_fences) GTEST_SKIP() << "Kokkos before 3.7 does not report fences";
  ASSERT_NE(control.fences, Labels());
  for (const Method& method : methods()) {
    const Calls calls(method, GetParam());
    calls(Exec());
    EXPECT_EQ(watch([&] { calls(Exec()); }).fences, Labels());
  }
}

TEST(MannersLarge, ARepeatedTransferDoesNotAllocate) {
  std::vector<double> memory(200000);
  const Span<double, Kokkos::HostSpace> host(memory.data(), memory.size());
  const Vector<double> device("device", 300000);
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method);
    const Seen found = watch([&] {
      set_vector(Exec(), 100000, 8, host, 2, device, 3, workspace);
      get_vector(Exec(), 100000, 8, device, 3, host, 2, workspace);
    });
    EXPECT_GE(found.kernels.size(), HostExec().concurrency() > 1 ? 2U : 0U);
    EXPECT_EQ(foreign(found.kernels), Labels());
    EXPECT_EQ(found.allocations, Labels());
  }
}

TEST(Manners, AnalysisLabelsItsKernelsAndViews) {
  NEEDS_THE_TUNED_TIER();
  const HybMatrix<double> a = stencil<double>(60, 60, 3).to_hyb();
  const Seen found = watch([&] { HybPlan<double>(Exec(), Operation::transpose, a).bytes(); });
  EXPECT_GE(found.allocations.size(), 5U);
  EXPECT_EQ(foreign(found.kernels), Labels());
  EXPECT_EQ(foreign(found.allocations), Labels());
}

struct DoNothing {
  KOKKOS_FUNCTION void operator()(int) const {}
};

uint32_t id_of(const Exec& exec) {
  return watch([&] { Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, 1), DoNothing()); })
      .instances.at(0);
}

TEST_P(MannersAt, KernelsRunOnTheGivenInstance) {
  const Exec given = second_instance();
  const uint32_t id = id_of(given);
  if (id == id_of(Exec())) {
    ASSERT_FALSE(on_gpu);
    GTEST_SKIP() << "this Kokkos has no second instance that its tools can tell from the first";
  }
  for (const Method& method : methods()) {
    const Calls calls(method, GetParam());
    Kokkos::fence();
    const Seen found = watch([&] {
      calls(given);
      if (has_tuned) HybPlan<double>(given, Operation::transpose, calls.a).bytes();
    });
    EXPECT_EQ(found.instances, std::vector<uint32_t>(found.kernels.size(), id));
    given.fence();
  }
}

TEST(Manners, TheBaselineStagesAStridedTransferInChunks) {
  Method staged(Variant::baseline);
  staged.processor = Processor::gpu;
  const TransferWorkspace workspace(staged, 1024);
  std::vector<double> memory(1000);
  const Span<double, Kokkos::HostSpace> host(memory.data(), memory.size());
  const Vector<double> device("device", 1500);
  // 4000 bytes are four chunks, each packed by one kernel and scattered by another.
  EXPECT_EQ(watch([&] { set_vector(Exec(), 500, 8, host, 2, device, 3, workspace); }).kernels,
            Labels(8, "minimove::transfer::words"));
}

TEST_P(MannersAt, AGraphRunsNothingUntilItIsReplayed) {
  for (const Method& method : methods()) {
    const Calls direct(method, GetParam());
    const Calls recorded(method, GetParam());
    const Graph graph(Exec(), recorded);
    EXPECT_TRUE(same_bits(download(recorded.y), download(direct.y)));
    for (int run = 0; run < 2; ++run) {
      direct(Exec());
      graph.replay();
      EXPECT_EQ(download(recorded.y), download(direct.y));
      EXPECT_EQ(download(recorded.q), download(direct.q));
    }
  }
}

#if defined(KOKKOS_ENABLE_HIP) && MINIMOVE_GPU_RUNTIME
__global__ void do_nothing() {}

TEST(Manners, ARefusedLaunchIsNamedAndAnOlderErrorIsNot) {
  const auto refuse = [](uint64_t) { do_nothing<<<1, 4096>>>(); };
  const Vector<float> x("x", 4), y("y", 4);
  const auto baseline = [&] { swap(Exec(), 4, x, 1, y, 1, Variant::baseline); };
  // The callback makes the last call of the runtime within parallel_for a refused launch.
  Kokkos::Tools::Experimental::set_end_parallel_for_callback(refuse);
  EXPECT_TRUE(refused<DeviceError>(baseline, "minimove::swap::elements failed"));
  Kokkos::Tools::Experimental::set_end_parallel_for_callback(nullptr);
  refuse(0);
  EXPECT_NO_THROW(baseline());
  refuse(0);
  EXPECT_NO_THROW(swap(Exec(), 4, x, 1, y, 1));
  static_cast<void>(hipGetLastError());
}
#endif

}  // namespace
}  // namespace minimove::test
