// Plans straight from CSR arrays, and new values for a plan.
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

template <class Offset, class Index, class T>
HybPlan<T> plan_of(const TestMatrix<T>& a, Operation op, int base, Values values, const Method& method) {
  const auto row_ptr = a.rebased(std::vector<Offset>(a.row_ptr.begin(), a.row_ptr.end()), base);
  const auto columns = a.rebased(std::vector<Index>(a.col.begin(), a.col.end()), base);
  return {Exec(),          op,     a.rows, a.cols, Descriptor{base}, upload(a.val), upload(row_ptr),
          upload(columns), values, method};
}

template <class T>
testing::AssertionResult multiplies_as(const HybPlan<T>& plan, const TestMatrix<T>& a, Operation op) {
  const std::vector<T> x = Draw(1).numbers<T>(op == Operation::none ? a.cols : a.rows);
  const std::vector<T> y = not_numbers<T>(op == Operation::none ? a.rows : a.cols);
  const Vector<T> device_x = upload(x), device_y = upload(y);
  hybmv(Exec(), 1, plan, device_x, 0, device_y);
  return equal(device_y, a.times(op, 1, x, 0, y));
}

template <class T>
TestMatrix<T> ragged_matrix() {
  return scattered<T>(150, 40, 1, [](int64_t row, Draw& d) { return row == 7 ? 2100 : d.between(0, 9); });
}

TEST(Plan, TakesCsrArraysOfEveryIndexType) {
  NEEDS_THE_TUNED_TIER();
  const auto a = ragged_matrix<double>();
  const auto check = [&](auto offset, auto index, Operation op, int base) {
    EXPECT_TRUE(
        multiplies_as(plan_of<decltype(offset), decltype(index)>(a, op, base, Values::fixed, {}), a, op));
  };
  check(int32_t(), int32_t(), Operation::none, 0);
  check(uint32_t(), uint64_t(), Operation::transpose, 1);
  check(int64_t(), uint32_t(), Operation::none, 1);
  check(uint64_t(), int64_t(), Operation::transpose, 0);
}

template <class T>
class PlanOf : public testing::Test {};
TYPED_TEST_SUITE(PlanOf, ValueTypes);

TYPED_TEST(PlanOf, NewValuesReachEveryEncoding) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  const std::pair<TestMatrix<T>, Operation> products[] = {
      {stencil<T>(64, 20, 70), Operation::none},
      {scattered<T>(60, 100, 7, [](int64_t, Draw& d) { return d.between(18, 20); }), Operation::none},
      {with_hubs<T>(400), Operation::none},
      {unordered_ring<T>(800), Operation::none},
      {ragged_matrix<T>(), Operation::none},
      {ragged_matrix<T>(), Operation::conjugate_transpose},
      {scattered<T>(70, 9000, 3, [](int64_t, Draw&) { return 11; }), Operation::none}};
  for (const Method& method : methods()) {
    if (!method.tuned() || (on_gpu && !method.device)) continue;
    for (auto [a, op] : products) {
      HybPlan<T> from_csr = plan_of<int, int>(a, op, 1, Values::changing, method);
      HybPlan<T> from_hyb(Exec(), op, a.to_hyb(), Values::changing, method);
      a.val = Draw(8).numbers<T>(a.row_ptr.back());
      const Vector<T> values = upload(a.val);
      const HybMatrix<T> hyb = a.to_hyb();
      from_csr.update_values(Exec(), values);
      from_hyb.update_values(Exec(), hyb);
      ASSERT_TRUE(multiplies_as(from_csr, a, op)) << a.rows << ", variant " << int(method.variant());
      ASSERT_TRUE(multiplies_as(from_hyb, a, op)) << a.rows << ", variant " << int(method.variant());
    }
  }
}

TEST(Plan, ARecordedProductSeesNewValues) {
  NEEDS_THE_TUNED_TIER();
  auto a = stencil<double>(9, 9, 4);
  auto plan = plan_of<int, int>(a, Operation::none, 0, Values::changing, {});
  const auto x = Draw(1).numbers<double>(81);
  const Vector<double> device_x = upload(x), y("y", 81);
  const Graph graph(Exec(), [&](const Queue& queue) { hybmv(queue, 1, plan, device_x, 0, y); });
  for (const uint64_t seed : {8, 9}) {
    const auto values = upload(a.val = Draw(seed).numbers<double>(a.row_ptr.back()));
    plan.update_values(Exec(), values);
    graph.replay();
    EXPECT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, x)));
  }
}

TEST(Plan, ARecordedUpdateReadsTheValuesAtEachReplay) {
  NEEDS_THE_TUNED_TIER();
  auto a = stencil<double>(9, 9, 4);
  auto plan = plan_of<int, int>(a, Operation::none, 0, Values::changing, {});
  const auto values = upload(a.val);
  const Graph graph(Exec(), [&](const Queue& queue) { plan.update_values(queue, values); });
  Kokkos::deep_copy(values, upload(Draw(8).numbers<double>(a.row_ptr.back())));
  EXPECT_TRUE(multiplies_as(plan, a, Operation::none));
  graph.replay();
  a.val = download(values);
  EXPECT_TRUE(multiplies_as(plan, a, Operation::none));
}

TEST(Plan, OnlyOneThatAskedPaysForNewValues) {
  NEEDS_THE_TUNED_TIER();
  const auto a = stencil<double>(9, 9);
  auto fixed = plan_of<int, int>(a, Operation::none, 0, Values::fixed, {});
  auto changing = plan_of<int, int>(a, Operation::none, 0, Values::changing, {});
  HybPlan<double> from_hyb(Exec(), Operation::none, a.to_hyb(), Values::changing);
  EXPECT_EQ(fixed.update_bytes(), 0);
  EXPECT_GE(changing.update_bytes(), 4 * a.row_ptr.back());
  const auto values = upload(a.val);
  EXPECT_TRUE(refused<InvalidValue>([&] { fixed.update_values(Exec(), values); }, "Values::changing"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { changing.update_values(Exec(), from(values, 1)); }, "must hold 369"));
  EXPECT_TRUE(refused<InvalidValue>([&] { changing.update_values(Exec(), a.to_hyb()); }, "from CSR arrays"));
  EXPECT_TRUE(refused<InvalidSize>([&] { from_hyb.update_values(Exec(), a.to_hyb(0, Partition::user, 2)); },
                                   "the plan's are 81, 369, 5 and 0"));
}

TEST(Plan, WithoutATunedTierEachTunedCallSaysSo) {
  if (has_tuned) GTEST_SKIP() << "this build has the tuned tier";
  const auto hyb = stencil<double>(3, 3).to_hyb();
  const Vector<float> x("x", 1), y("y", 1);
  const char* reason = "has only the baseline tier";
  EXPECT_TRUE(
      refused<NotImplemented>([&] { HybPlan<double>(Exec(), Operation::none, hyb).bytes(); }, reason));
  EXPECT_TRUE(refused<NotImplemented>([&] { swap(Exec(), x, y, Variant::tuned); }, reason));
  EXPECT_TRUE(refused<NotImplemented>([&] { TransferWorkspace(Variant::tuned).bytes(); }, reason));
  EXPECT_TRUE(refused<NotImplemented>([&] { PermutationWorkspace(9, Variant::tuned).bytes(); }, reason));
}

}  // namespace
}  // namespace minimove::test
