// A plan or workspace, and its copies, at work in two calls at the same time.
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

std::function<void()> interruption;
std::string interrupted_kernel;

/// Runs `second` in the middle of `first`, just before that launches the kernel whose label ends so.
void interleave(const std::function<void()>& first, const std::string& kernel,
                const std::function<void()>& second) {
  interruption = second;
  interrupted_kernel = kernel;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char* label, uint32_t, uint64_t*) {
    const std::string name = label;
    if (interruption && name.substr(name.rfind(':') + 1) == interrupted_kernel)
      std::exchange(interruption, nullptr)();
  });
  first();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  EXPECT_FALSE(std::exchange(interruption, nullptr)) << kernel << " was not launched";
}

/// Two products with a matrix whose hot columns are packed into scratch memory.
struct TwoProducts {
  void run(const Exec& exec, const HybPlan<double>& with, int which) const {
    hybmv(exec, 1, with, x[which], 0, y[which]);
  }
  bool are_right() const {
    const auto is_right = [&](int which) {
      return download(y[which]) ==
             a.times(Operation::none, 1, download(x[which]), 0, std::vector<double>(a.rows));
    };
    return is_right(0) && is_right(1);
  }

  TestMatrix<double> a = with_hubs<double>(400);
  HybPlan<double> plan{Exec(), Operation::none, a.to_hyb(), methods().back()};
  Vector<double> x[2] = {upload(Draw(1).numbers<double>(a.cols)), upload(Draw(2).numbers<double>(a.cols))};
  Vector<double> y[2] = {Vector<double>("y", a.rows), Vector<double>("y", a.rows)};
};

TEST(Copies, OfAPlanKeepTheirScratchApart) {
  NEEDS_THE_TUNED_TIER();
  const TwoProducts two;
  two.run(Exec(), two.plan, 1);
  const HybPlan<double> copy = two.plan;
  interleave([&] { two.run(Exec(), two.plan, 0); }, "tasks", [&] { two.run(Exec(), copy, 1); });
  EXPECT_GT(two.plan.panels(), 1);
  EXPECT_TRUE(two.are_right());
}

TEST(Copies, AreNotNeededForTwoCallsAtOnce) {
  NEEDS_THE_TUNED_TIER();
  const TwoProducts two;
  interleave([&] { two.run(Exec(), two.plan, 0); }, "tasks", [&] { two.run(Exec(), two.plan, 1); });
  EXPECT_TRUE(two.are_right());
}

TEST(CopiesLarge, OfAPlanWorkOnTwoInstancesAtOnce) {
  NEEDS_THE_TUNED_TIER();
  if (!on_gpu) GTEST_SKIP() << "a host's launches return only when they are done";
  const TwoProducts two;
  const Exec instances[] = {second_instance(), second_instance()};
  int wrong = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    // Each copy is gone while its product is still running.
    for (const int which : {0, 1}) two.run(instances[which], HybPlan<double>(two.plan), which);
    Kokkos::fence();
    wrong += two.are_right() ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Copies, OfAPermutationWorkspaceKeepTheirPassesApart) {
  NEEDS_THE_TUNED_TIER();
  const int64_t n = 9000;
  const std::vector<int32_t> p[] = {Draw(1).permutation<int32_t>(n, 0), Draw(2).permutation<int32_t>(n, 0)};
  const Vector<int32_t> device_p[] = {upload(p[0]), upload(p[1])}, q[] = {upload(p[0]), upload(p[1])};
  const PermutationWorkspace workspace(n, methods().back());
  PermutationWorkspace copy(0);
  copy = workspace;
  interleave([&] { inverse_permutation(Exec(), device_p[0], q[0], workspace); }, "scatter_tiles",
             [&] { inverse_permutation(Exec(), device_p[1], q[1], copy); });
  for (const int which : {0, 1}) {
    std::vector<int32_t> expected(n);
    for (int32_t i = 0; i < n; ++i) expected[p[which][i]] = i;
    EXPECT_TRUE(same_bits(download(q[which]), expected));
  }
}

TEST(Copies, OfATransferWorkspaceKeepTheirStagingApart) {
  NEEDS_THE_TUNED_TIER();
  const TransferWorkspace workspace(methods().back(), 4096), copy = workspace;
  const std::vector<int> host[] = {{1, 2}, {3, 4}};
  const Vector<int> device[] = {Vector<int>("a", 3), Vector<int>("b", 3)};
  const auto send = [&](int which, const TransferWorkspace& through) {
    set_vector(Exec(), 2, 4, Span<const int, Kokkos::HostSpace>(host[which].data(), 2), 1, device[which], 2,
               through);
  };
  interleave([&] { send(0, workspace); }, "scatter", [&] { send(1, copy); });
  EXPECT_EQ(download(device[0]), (std::vector<int>{1, 0, 2}));
  EXPECT_EQ(download(device[1]), (std::vector<int>{3, 0, 4}));
}

TEST(Copies, AndGraphsFreeTheirScratchWhenTheyHaveAllGone) {
  std::vector<std::weak_ptr<void>> blocks;
  {
    const detail::Scratch scratch(Exec(), [&](const Exec&) {
      auto block = std::make_shared<int>();
      blocks.push_back(block);
      return block;
    });
    const auto take_twice = [&](const Queue& queue) { EXPECT_EQ(scratch.take(queue), scratch.take(queue)); };
    const Graph first(Exec(), take_twice), second(Exec(), take_twice);
    EXPECT_EQ(blocks.size(), MINIMOVE_GPU_RUNTIME ? 1U : 2U);
  }
  for (const std::weak_ptr<void>& block : blocks) EXPECT_TRUE(block.expired());
}

TEST(Copies, ThatWorkInTurnShareOneBlock) {
  NEEDS_THE_TUNED_TIER();
  const int64_t n = 9000;
  const Vector<int32_t> p = upload(Draw(1).permutation<int32_t>(n, 0)), q("q", n);
  const PermutationWorkspace workspace(n, methods().back());
  const char* block = workspace.data();
  for (int call = 0; call < 2; ++call) {
    inverse_permutation(Exec(), p, q, PermutationWorkspace(workspace));
    EXPECT_EQ(workspace.data(), block);
  }
  EXPECT_GT(workspace.moved_bytes(Exec(), n, 4), 8 * n);
}

}  // namespace
}  // namespace minimove::test
