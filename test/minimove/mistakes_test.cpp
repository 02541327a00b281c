// Ordinary mistakes with the library: each is refused, or gives the right result.
#include <limits>
#include <thread>

#include "sparse_support.hpp"

namespace minimove::test {
namespace {

/// [1 2]
/// [0 3], unless it is given other columns.
struct SmallCsr {
  HybPlan<double> plan(int64_t rows = 2) const {
    return {Exec(), Operation::none, rows, 2, Descriptor{}, values, row_ptr, columns, Values::changing};
  }
  HybMatrix<double> hyb(int64_t rows = 2) const {
    return csr2hyb(Exec(), rows, 2, Descriptor{}, values, row_ptr, columns, Partition::user, 1);
  }

  Vector<int> columns = upload<int>({0, 1, 1}), row_ptr = upload<int>({0, 2, 3});
  Vector<double> values = upload<double>({1, 2, 3});
};

std::vector<double> times_1_and_10(const HybPlan<double>& plan) {
  const Vector<double> x = upload<double>({1, 10}), y("y", 2);
  hybmv(Exec(), 1, plan, x, 0, y);
  return download(y);
}

TEST(Mistakes, AnEmptyPlanIsRefusedAndOneThatWasMovedFromStillWorks) {
  NEEDS_THE_TUNED_TIER();
  HybPlan<double> member;
  EXPECT_TRUE(member.empty());
  EXPECT_TRUE(refused<InvalidValue>([&] { times_1_and_10(member); }, "the plan is empty"));
  EXPECT_TRUE(
      refused<InvalidValue>([&] { member.update_values(Exec(), SmallCsr().values); }, "the plan is empty"));
  HybPlan<double> first = SmallCsr().plan();
  member = std::move(first);  // NOLINT(performance-move-const-arg)
  EXPECT_FALSE(member.empty());
  EXPECT_EQ(times_1_and_10(member), (std::vector<double>{21, 30}));
  EXPECT_EQ(times_1_and_10(first), (std::vector<double>{21, 30}));  // NOLINT(bugprone-use-after-move)

  const SmallCsr a;
  member = {Exec(), Operation::transpose, 2, 5, Descriptor{}, a.values, a.row_ptr, a.columns};
  EXPECT_EQ((std::vector<int64_t>{member.rows(), member.cols(), member.nnz()}),
            (std::vector<int64_t>{5, 2, 3}));
}

TEST(Mistakes, ArraysThatAreTooLongAreRefused) {
  const SmallCsr a;
  const Vector<double> two("two", 2), three("three", 3);
  for (const int64_t rows : {0, 1})
    EXPECT_TRUE(refused<InvalidSize>([&] { a.hyb(rows); }, "row_ptr holds 3"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { hybmv(Exec(), Operation::none, 1, a.hyb(), three, 0, two); }, "x holds 3"));
  const SmallCsr short_of_one{upload<int>({0, 1, 1}), upload<int>({0, 2, 2})};
  EXPECT_TRUE(refused<InvalidSize>([&] { short_of_one.hyb(); }, "val holds 3"));
  NEEDS_THE_TUNED_TIER();
  EXPECT_TRUE(refused<InvalidSize>([&] { short_of_one.plan(); }, "val holds 3"));
  EXPECT_TRUE(refused<InvalidSize>([&] { a.plan(1); }, "row_ptr holds 3"));
  EXPECT_TRUE(refused<InvalidSize>([&] { hybmv(Exec(), 1, a.plan(), two, 0, three); }, "y holds 3"));
  EXPECT_TRUE(refused<InvalidSize>([&] { a.plan().update_values(Exec(), Vector<double>("four", 4)); },
                                   "val holds 4"));
}

TEST(Mistakes, NewValuesMustHaveThePlansPattern) {
  NEEDS_THE_TUNED_TIER();
  HybPlan<double> plan(Exec(), Operation::none, SmallCsr().hyb(), Values::changing);
  for (const std::vector<int>& columns : {std::vector{0, 1, 0}, {0, 0, 1}, {1, 0, 1}})
    EXPECT_TRUE(refused<InvalidValue>([&] { plan.update_values(Exec(), SmallCsr{upload(columns)}.hyb()); },
                                      "another pattern"));
  const SmallCsr other_rows{upload<int>({0, 1, 1}), upload<int>({0, 1, 3})};
  EXPECT_TRUE(
      refused<InvalidValue>([&] { plan.update_values(Exec(), other_rows.hyb()); }, "another pattern"));
  EXPECT_EQ(times_1_and_10(plan), (std::vector<double>{21, 30}));

  SmallCsr same;
  same.values = upload<double>({4, 5, 6});
  const HybMatrix<double> renewed = same.hyb();
  plan.update_values(Exec(), renewed);
  EXPECT_EQ(times_1_and_10(plan), (std::vector<double>{54, 60}));
}

TEST(MistakesLarge, TwoThreadsShareAPlanWithAVeryLongRow) {
  NEEDS_THE_TUNED_TIER();
  if (KOKKOS_VERSION < 40000) GTEST_SKIP() << "this Kokkos launches from one thread only";
  const auto a = scattered<double>(9, 90000, 1, [](int64_t row, Draw&) { return row == 4 ? 80000 : 3; });
  const HybPlan<double> plan(Exec(), Operation::none, a.to_hyb());
  const auto count_wrong = [&](const Exec& exec, uint64_t seed, int& wrong) {
    const std::vector<double> host_x = Draw(seed).numbers<double>(a.cols);
    const std::vector<double> expected = a.times(Operation::none, 1, host_x, 0, std::vector<double>(a.rows));
    const Vector<double> x = upload(host_x), y("y", a.rows);
    for (int call = 0; call < 300; ++call) {
      hybmv(exec, 1, plan, x, 0, y);
      wrong += download(y) == expected ? 0 : 1;
    }
  };
  int wrong[2] = {0, 0};
  std::thread other(count_wrong, second_instance(), 1, std::ref(wrong[1]));
  count_wrong(second_instance(), 2, wrong[0]);
  other.join();
  count_wrong(Exec(), 3, wrong[0]);
  EXPECT_EQ(wrong[0] + wrong[1], 0);
}

template <class I>
void expect_nothing_outside_is_touched(const Method& method, bool local) {
  constexpr int64_t n = 9000, guard = 70000;
  std::vector<I> p = Draw(1).permutation<I>(n, 1);
  if (local) std::iota(p.begin(), p.end(), 1);
  const I strays[] = {0, -5, n + 1, n + 65536, std::numeric_limits<I>::max(), std::numeric_limits<I>::min()};
  for (int i = 0; i < 6; ++i) p[i * 1400 + 7] = strays[i];
  const Vector<I> device_p = upload(p), all = upload(std::vector<I>(n + 2 * guard, -7));
  const Span<I> inner(all.data() + guard, n);
  inverse_permutation(Exec(), n, device_p, inner, 1, PermutationWorkspace(n, method));
  apply_inverse_permutation(Exec(), device_p, device_p, inner, 1);
  apply_permutation(Exec(), device_p, device_p, inner, 1);
  const std::vector<I> found = download(all);
  EXPECT_EQ(
      std::count(found.begin(), found.begin() + guard, -7) + std::count(found.end() - guard, found.end(), -7),
      2 * guard);
}

TEST(Mistakes, AnEntryOutOfRangeTouchesNothingOutsideTheViews) {
  for (const Method& method : methods()) {
    for (const bool local : {false, true}) {
      expect_nothing_outside_is_touched<int32_t>(method, local);
      expect_nothing_outside_is_touched<int64_t>(method, local);
    }
  }
}

}  // namespace
}  // namespace minimove::test
