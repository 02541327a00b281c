#include <set>

#include "plan_census.hpp"

namespace minimove::test {
namespace {

template <class T>
class Hybmv : public testing::Test {};
TYPED_TEST_SUITE(Hybmv, ValueTypes);

template <class T>
class HybmvLarge : public testing::Test {};
TYPED_TEST_SUITE(HybmvLarge, ValueTypes);

TYPED_TEST(Hybmv, TheSmallestMatricesWithEveryEncodingAgreeWithTheCsr) {
  using T = TypeParam;
  const T alpha = some_number<T>(2, -1), beta = some_number<T>(-3, 1);
  PlanCensus census;
  for (const auto& [a, op] : smallest_products<T>()) {
    const auto x = Draw(1).numbers<T>(op == Operation::none ? a.cols : a.rows);
    const auto y = Draw(2).numbers<T>(op == Operation::none ? a.rows : a.cols);
    const HybMatrix<T> hyb = a.to_hyb();
    const auto expected = a.times(op, alpha, x, beta, y);
    SCOPED_TRACE(testing::Message() << a.rows << " x " << a.cols << ", op " << int(op));
    const Vector<T> device_x = upload(x), planned = upload(y), plain = upload(y);
    hybmv(Exec(), op, alpha, hyb, device_x, beta, plain);
    ASSERT_TRUE(equal(plain, expected));
    if (!has_tuned) continue;
    const HybPlan<T> plan(Exec(), op, hyb, methods().back());
    census.add(plan);
    hybmv(Exec(), alpha, plan, device_x, beta, planned);
    ASSERT_TRUE(equal(planned, expected));
  }
  NEEDS_THE_TUNED_TIER();
  census.expect_every_kind(Processor::gpu);
}

TYPED_TEST(HybmvLarge, AllVariantsOperationsAndPartitionsAgreeWithTheCsr) {
  using T = TypeParam;
  const T alpha = some_number<T>(2, -1);
  int trial = 0;
  for (const TestMatrix<T>& a : varied_matrices<T>()) {
    for (const Operation op : operations) {
      const auto x = Draw(1).numbers<T>(op == Operation::none ? a.cols : a.rows);
      const auto y = Draw(2).numbers<T>(op == Operation::none ? a.rows : a.cols);
      const auto device_x = upload(x);
      for (const Method& method : methods()) {
        ++trial;
        const T beta = trial % 3 == 0 ? T(0) : some_number<T>(-3, 1);
        const HybMatrix<T> hyb =
            a.to_hyb(trial / 2 % 2, trial % 5 < 2 ? Partition::user : Partition::automatic, trial % 5);
        const auto device_y = upload(beta == T(0) ? not_numbers<T>(y.size()) : y);
        multiply<T>(method, op, alpha, hyb, device_x, beta, device_y);
        ASSERT_TRUE(equal(device_y, a.times(op, alpha, x, beta, y)))
            << a.rows << " x " << a.cols << ", op " << int(op) << ", variant " << int(method.variant());
      }
    }
  }
}

TYPED_TEST(HybmvLarge, TheConjugateTransposeIsTheAdjoint) {
  using T = TypeParam;
  const auto inner = [](const std::vector<T>& a, const std::vector<T>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), T(0), std::plus<>(),
                              [](T u, T v) { return u * detail::conjugate_if(true, v); });
  };
  Draw draw(13);
  for (int trial = 0; trial < 8; ++trial) {
    const auto a = scattered<T>(draw.between(1, 200), draw.between(1, 200), trial,
                                [](int64_t, Draw& d) { return d.between(3, 6); });
    const auto x = draw.numbers<T>(a.cols);
    const auto y = draw.numbers<T>(a.rows);
    const Vector<T> ax("ax", a.rows);
    const Vector<T> ahy("ahy", a.cols);
    const Method method = methods()[trial % methods().size()];
    const HybMatrix<T> hyb = a.to_hyb(0, Partition::max);
    const auto operands = std::pair(upload(x), upload(y));
    multiply<T>(method, Operation::none, 1, hyb, operands.first, 0, ax);
    multiply<T>(method, Operation::conjugate_transpose, 1, hyb, operands.second, 0, ahy);
    ASSERT_TRUE(inner(download(ax), y) == inner(x, download(ahy))) << "trial " << trial;
  }
}

TYPED_TEST(Hybmv, DeviceScalarsAreReadWhenTheKernelRuns) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  const auto a = stencil<T>(9, 9, 4);
  const HybMatrix<T> hyb = a.to_hyb();
  const HybPlan<T> plan(Exec(), Operation::none, hyb);
  const auto x = Draw(1).numbers<T>(81);
  const auto device_x = upload(x);
  const Vector<T> ys[] = {upload(x), upload(x)};
  const Kokkos::View<T, DeviceSpace> alpha("alpha");
  const Kokkos::View<T, DeviceSpace> beta("beta");
  const Graph graph(Exec(), [&](const Queue& queue) {
    hybmv(queue, alpha, plan, device_x, beta, ys[0]);
    hybmv(queue, Operation::none, alpha, hyb, device_x, beta, ys[1]);
  });
  Kokkos::deep_copy(alpha, T(3));
  Kokkos::deep_copy(beta, T(-2));
  graph.replay();
  for (const Vector<T>& y : ys) EXPECT_TRUE(equal(y, a.times(Operation::none, 3, x, -2, x)));
}

TEST(HybmvRules, PaddingNeverReadsX) {
  // Only the odd columns have entries, and all the rest of x is NaN. The last rows lie on a broken diagonal.
  const TestMatrix<double> a(200, 401, [](int64_t row) {
    std::vector<int64_t> columns;
    for (int64_t k = 0; k < (row < 128 ? row % 5 : row % 2); ++k)
      columns.push_back(row < 128 ? 2 * (row + k) + 1 : row);
    return columns;
  });
  std::vector<double> x = not_numbers<double>(401);
  for (int64_t i = 1; i < 401; i += 2) x[i] = static_cast<double>(i);
  const auto device_x = upload(x);
  for (const Method& method : methods()) {
    const auto y = upload(not_numbers<double>(200));
    multiply<double>(method, Operation::none, 1, a.to_hyb(), device_x, 0, y);
    EXPECT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, std::vector<double>(200))));
  }
}

TEST(HybmvRules, AnInfinityStaysInItsOwnRows) {
  // Row 5 is long enough to be summed across the lanes, and ends in padding.
  const TestMatrix<double> a(40, 1400, [](int64_t row) {
    std::vector<int64_t> columns;
    for (int64_t k = 0; k < (row == 5 ? 1301 : 3 + row % 4); ++k)
      columns.push_back(row == 5 ? 99 + k : 2 * k + row % 3);
    return columns;
  });
  auto x = Draw(1).numbers<double>(1400);
  x[1399] = INFINITY;
  const auto device_x = upload(x);
  for (const Method& method : methods()) {
    const auto y = upload(not_numbers<double>(40));
    multiply<double>(method, Operation::none, 1, a.to_hyb(), device_x, 0, y);
    EXPECT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, std::vector<double>(40))));
  }
}

TEST(HybmvRulesLarge, EveryEncodingServesStridedVectorsCallAfterCall) {
  NEEDS_THE_TUNED_TIER();
  for (const auto& a : varied_matrices<double>()) {
    const auto x = Draw(1).numbers<double>(a.cols);
    std::vector<double> spaced = not_numbers<double>(3 * a.cols), expected(a.rows, 1);
    for (int64_t i = 0; i < a.cols; ++i) spaced[3 * i] = x[i];
    const auto device_x = upload(spaced);
    for (int call = 0; call < 2; ++call) expected = a.times(Operation::none, 2, x, -1, expected);
    for (const Method& method : methods()) {
      if (!method.tuned()) continue;
      const HybPlan<double> plan(Exec(), Operation::none, a.to_hyb(), method);
      const auto y = upload(std::vector<double>(2 * a.rows, 1));
      for (int call = 0; call < 2; ++call) {
        hybmv(Exec(), 2, plan, StridedSpan<double>(device_x.data(), Kokkos::LayoutStride(a.cols, 3)), -1,
              StridedSpan<double>(y.data(), Kokkos::LayoutStride(a.rows, 2)));
      }
      std::vector<double> both(2 * a.rows, 1);
      for (int64_t i = 0; i < a.rows; ++i) both[2 * i] = expected[i];
      ASSERT_TRUE(equal(y, both)) << a.rows << " x " << a.cols << ", variant " << int(method.variant());
    }
  }
}

TYPED_TEST(HybmvLarge, LongRowsWithColumnsEitherSideOfSixteenBitsAgreeWithTheCsr) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  // The columns lie within `width` of either end. A CPU task lists its stretches if that is small.
  for (const auto& [cols, width] : {std::pair(65536, 64), {65537, 64}, {65536, 32768}, {700000, 350000}}) {
    Draw draw(cols + width);
    const TestMatrix<T> a(3000, cols, [&, cols = cols, width = width](int64_t) {
      std::vector<int64_t> columns(draw.between(5, 40));
      for (int64_t& column : columns) column = (draw.between(-width, width - 1) + cols) % cols;
      std::sort(columns.begin(), columns.end());
      return columns;
    });
    const auto x = Draw(1).numbers<T>(cols);
    const auto device_x = upload(x), y = upload(not_numbers<T>(a.rows));
    const HybPlan<T> plan(Exec(), Operation::none, a.to_hyb());
    hybmv(Exec(), T(1), plan, device_x, T(0), y);
    ASSERT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, std::vector<T>(a.rows)))) << cols << ", " << width;
    PlanCensus census;
    census.add(plan);
    EXPECT_TRUE(on_gpu || census.seen.count(cols > 65536 ? "wide" : "narrow") == 1) << cols << ", " << width;
  }
}

TEST(HybmvRules, AnEmptyMatrixStillScalesY) {
  for (const Method& method : methods()) {
    for (const int64_t cols : {0, 4}) {
      const auto hyb = TestMatrix<float>(2, cols, [](int64_t) { return std::vector<int64_t>(); }).to_hyb();
      const auto y = upload<float>({1, 2});
      multiply<float>(method, Operation::none, NAN, hyb, Vector<float>(), 3, y);
      EXPECT_EQ(download(y), (std::vector<float>{3, 6}));
    }
  }
}

TEST(HybmvRules, AlphaZeroHidesANanInXOnlyWhereRocsparseDoes) {
  const auto hyb = stencil<double>(3, 3, 1).to_hyb();
  const auto x = upload(not_numbers<double>(9));
  for (const Method& method : methods()) {
    const auto y_after = [&](Operation op, double beta) {
      const auto y = upload(std::vector<double>(9, 5));
      multiply<double>(method, op, 0, hyb, x, beta, y);
      return download(y)[1];
    };
    EXPECT_EQ(y_after(Operation::none, 1), 5);
    EXPECT_TRUE(std::isnan(y_after(Operation::none, 2)));
    EXPECT_EQ(y_after(Operation::transpose, 2), 10);
  }
}

TEST(HybmvRulesLarge, ThePlainProductHasTheSameBitsWithEveryPlan) {
  NEEDS_THE_TUNED_TIER();
  const auto ragged = scattered<float>(
      500, 3000, 1, [](int64_t row, Draw& d) { return row % 50 == 0 ? 17000 : d.between(0, 30); });
  for (auto a : {ragged, with_hubs<float>(900), unordered_ring<float>(800)}) {
    for (size_t e = 0; e < a.val.size(); ++e)
      a.val[e] /= static_cast<float>(e % 97 + 3);  // So that the order of a sum shows.
    const HybMatrix<float> hyb = a.to_hyb();
    const auto x = upload(Draw(1).numbers<float>(a.cols));
    for (const Method& method : methods()) {
      if (!method.tuned()) continue;
      std::set<std::vector<float>> results;
      for (int run = 0; run < 5; ++run) {
        const Vector<float> y("y", a.rows);
        multiply<float>(method, Operation::none, 1, hyb, x, 0, y);
        results.insert(download(y));
      }
      EXPECT_EQ(results.size(), 1U);
    }
  }
}

TEST(HybmvRulesLarge, ThePlansOfTheseMatricesUseEveryEncoding) {
  NEEDS_THE_TUNED_TIER();
  for (const Method& method : methods()) {
    if (!method.tuned() || !method.device) continue;
    PlanCensus census;
    for (const auto& a : varied_matrices<double>())
      census.add(HybPlan<double>(Exec(), Operation::none, a.to_hyb(), method));
    census.expect_every_kind(method.processor);
  }
}

TEST(HybmvRulesLarge, APlanTakesAtMostAQuarterMoreThanTheCsr) {
  NEEDS_THE_TUNED_TIER();
  for (const auto& a : varied_matrices<float>()) {
    for (const Method& method : methods()) {
      for (const Operation op : {Operation::none, Operation::transpose}) {
        if (!method.tuned()) continue;
        const int64_t csr = a.row_ptr.back() * 8 + 4 * ((op == Operation::none ? a.rows : a.cols) + 1);
        // A slot of a slice is the least that a plan can hold, and that is up to 1 KiB.
        EXPECT_LE(HybPlan<float>(Exec(), op, a.to_hyb(), method).bytes(), csr + csr / 4 + 1024)
            << a.rows << " x " << a.cols << ", op " << int(op) << ", variant " << int(method.variant());
      }
    }
  }
}

}  // namespace
}  // namespace minimove::test
