// What a graph records, keeps and refuses.
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

using Scalar = Kokkos::View<double, DeviceSpace>;

struct Dot {
  Vector<double> x, y;
  KOKKOS_FUNCTION void operator()(int64_t i, double& sum) const { sum += x(i) * y(i); }
};

struct AddMultiple {
  Scalar factor;
  Vector<double> x, y;
  KOKKOS_FUNCTION void operator()(int64_t i) const { y(i) += factor() * x(i); }
};

TEST(Graph, AUsersKernelsRunInOrderWithTheLibrarys) {
  const auto a = stencil<double>(9, 9, 4);
  const HybMatrix<double> hyb = a.to_hyb();
  const auto x = Draw(1).numbers<double>(81);
  const Vector<double> device_x = upload(x), y("y", 81);
  const Scalar dot("dot");
  const auto step = [&](const Queue& queue) {
    hybmv(queue, Operation::none, 1, hyb, device_x, 0, y);
    queue.parallel_reduce("dot", 81, Dot{device_x, y}, dot);
    queue.parallel_for("add", Kokkos::RangePolicy<Exec>(queue.exec(), 0, 81), AddMultiple{dot, device_x, y});
  };
  std::vector<double> expected = a.times(Operation::none, 1, x, 0, x);
  const double factor = std::inner_product(x.begin(), x.end(), expected.begin(), 0.0);
  ASSERT_NE(factor, 0);
  for (int i = 0; i < 81; ++i) expected[i] += factor * x[i];

  const Graph graph(Exec(), step);
  EXPECT_EQ(download(y), std::vector<double>(81));
  for (int run = 0; run < 3; ++run) {
    Kokkos::deep_copy(y, 0);
    run < 2 ? graph.replay() : step(Exec());
    EXPECT_EQ(download(y), expected) << "run " << run;
  }
}

int freed = 0;

TEST(Graph, KeepsAliveWhatItsCallsWereGiven) {
  const auto a = scattered<double>(90, 40, 1, [](int64_t row, Draw&) { return row == 7 ? 2100 : 3; });
  const auto x = Draw(1).numbers<double>(40);
  const auto p = Draw(2).permutation<int32_t>(2000, 0);
  const Vector<double> y("y", 90);
  const Vector<int32_t> q("q", 2000), back("back", 2000);
  std::optional<Graph> graph;
  {
    const HybMatrix<double> hyb = a.to_hyb();
    const auto device_x = upload(x);
    const auto device_p = upload(p);
    const PermutationWorkspace workspace(2000, methods().back());
    const Scalar one("one");
    Kokkos::deep_copy(one, 1);
    std::optional<HybPlan<double>> plan;
    if (has_tuned) plan.emplace(Exec(), Operation::none, hyb);
    graph.emplace(Exec(), [&](const Queue& queue) {
      hybmv(queue, Operation::none, one, hyb, device_x, 0, y);
      if (plan) hybmv(queue, 1, *plan, device_x, one, y);
      inverse_permutation(queue, device_p, q, workspace);
      inverse_permutation(queue, q, back, workspace);
    });
    freed = 0;
    Kokkos::Tools::Experimental::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, uint64_t) { ++freed; });
  }
  EXPECT_EQ(freed, 0);
  graph->replay();
  EXPECT_TRUE(equal(y, a.times(Operation::none, has_tuned ? 2 : 1, x, 0, std::vector<double>(90))));
  EXPECT_EQ(download(back), p);
  graph.reset();
  EXPECT_GE(freed, 7);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
}

TEST(Graph, GoesOnWithItsOwnPlanWhenTheVariableGetsAnother) {
  NEEDS_THE_TUNED_TIER();
  const auto a = stencil<double>(9, 9, 4);
  const auto x = Draw(1).numbers<double>(81);
  const Vector<double> device_x = upload(x), y("y", 81);
  HybPlan<double> plan(Exec(), Operation::none, a.to_hyb());
  const Graph graph(Exec(), [&](const Queue& queue) { hybmv(queue, 1, plan, device_x, 0, y); });
  for (int again = 0; again < 2; ++again) plan = HybPlan<double>(Exec(), Operation::transpose, a.to_hyb());
  graph.replay();
  EXPECT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, x)));
}

TEST(Graph, ACallThatItWouldLeaveOutIsRefused) {
  const auto hyb = stencil<double>(2, 1).to_hyb();
  const auto x = upload<double>({1, 2}), y = upload<double>({3, 4});
  const auto p = upload<int32_t>({1, 0}), q = upload<int32_t>({0, 0});
  const Kokkos::View<double*, Kokkos::HostSpace> host("host", 2);
  const TransferWorkspace staging({}, 64);
  const Graph other(Exec(), [&](const Queue& queue) { swap(queue, x, y); });
  const std::function<void(const Exec&)> calls[] = {
      [&](const Exec& exec) { swap(exec, x, y); },
      [&](const Exec& exec) { hybmv(exec, Operation::none, 1, hyb, x, 0, y); },
      [&](const Exec& exec) { inverse_permutation(exec, p, q, PermutationWorkspace(2)); },
      [&](const Exec& exec) { identity_permutation(exec, 2, q); },
      [&](const Exec& exec) { apply_permutation(exec, p, x, y); },
      [&](const Exec& exec) { copy(exec, y, host, staging); },
      [&](const Exec&) { other.replay(); }};
  for (const auto& call : calls) {
    EXPECT_TRUE(refused<InvalidValue>(
        [&] { Graph(Exec(), [&](const Queue& queue) { call(queue.exec()); }).replay(); }, "left out of it"));
  }
  EXPECT_EQ(download(y), (std::vector<double>{3, 4}));
  for (const auto& call : calls) EXPECT_NO_THROW(call(Exec()));
}

}  // namespace
}  // namespace minimove::test
