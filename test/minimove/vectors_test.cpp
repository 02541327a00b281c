// The product of several vectors.
#include "plan_census.hpp"

namespace minimove::test {
namespace {

template <class T>
using Block = Kokkos::View<T**, Kokkos::LayoutStride, DeviceSpace>;

/// Some vectors, with `gap` unused elements after each row or vector.
struct Arrangement {
  int64_t vectors;
  bool by_rows;
  int64_t gap = 0;

  int64_t place(int64_t i, int64_t v, int64_t length) const {
    return by_rows ? i * (vectors + gap) + v : v * (length + gap) + i;
  }
  int64_t size(int64_t length) const { return by_rows ? length * (vectors + gap) : vectors * (length + gap); }
  template <class T>
  Block<T> view(const Vector<T>& all, int64_t length) const {
    return Block<T>(all.data(),
                    Kokkos::LayoutStride(length, place(1, 0, length), vectors, place(0, 1, length)));
  }
};

/// multiply(alpha, x, beta, y) must give each vector's product, and leave the gaps alone. With beta = 0, y
/// starts as NaN.
template <class T, class Multiply>
testing::AssertionResult agrees(const TestMatrix<T>& a, Operation op, const Arrangement& shape, T beta,
                                const Multiply& multiply) {
  const int64_t rows = op == Operation::none ? a.rows : a.cols,
                cols = op == Operation::none ? a.cols : a.rows;
  const T alpha = some_number<T>(2, -1);
  const auto x = Draw(1).numbers<T>(shape.size(cols));
  auto y = Draw(2).numbers<T>(shape.size(rows)), expected = y;
  for (int64_t v = 0; v < shape.vectors; ++v) {
    std::vector<T> own_x(cols), own_y(rows);
    for (int64_t i = 0; i < cols; ++i) own_x[i] = x[shape.place(i, v, cols)];
    for (int64_t i = 0; i < rows; ++i) own_y[i] = y[shape.place(i, v, rows)];
    own_y = a.times(op, alpha, own_x, beta, own_y);
    for (int64_t i = 0; i < rows; ++i) {
      expected[shape.place(i, v, rows)] = own_y[i];
      if (beta == T(0)) y[shape.place(i, v, rows)] = some_number<T>(NAN, NAN);
    }
  }
  const Vector<T> device_x = upload(x), device_y = upload(y);
  multiply(alpha, shape.view(device_x, cols), beta, shape.view(device_y, rows));
  return equal(device_y, expected) << ": " << a.rows << " x " << a.cols << ", op " << int(op) << ", "
                                   << shape.vectors
                                   << (shape.by_rows ? " vectors by rows, gap " : " vectors, gap ")
                                   << shape.gap;
}

template <class T>
auto by_plan(const HybPlan<T>& plan) {
  return
      [&](T alpha, const Block<T>& x, T beta, const Block<T>& y) { hybmv(Exec(), alpha, plan, x, beta, y); };
}

template <class T>
class Vectors : public testing::Test {};
TYPED_TEST_SUITE(Vectors, ValueTypes);

template <class T>
class VectorsLarge : public testing::Test {};
TYPED_TEST_SUITE(VectorsLarge, ValueTypes);

TYPED_TEST(Vectors, EveryEncodingTakesBothLayouts) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  PlanCensus census;
  for (const auto& [a, op] : smallest_products<T>()) {
    const HybPlan<T> plan(Exec(), op, a.to_hyb(), methods().back());
    census.add(plan);
    EXPECT_TRUE(agrees<T>(a, op, {8, true}, 0, by_plan(plan)));
    EXPECT_TRUE(agrees<T>(a, op, {5, true}, -3, by_plan(plan)));
    EXPECT_TRUE(agrees<T>(a, op, {2, false, 1}, 0, by_plan(plan)));
    if (!plan.data().copies_x) continue;
    EXPECT_TRUE(agrees<T>(a, op, {8, false, 1}, 0, by_plan(plan)));
    EXPECT_TRUE(agrees<T>(a, op, {5, false}, -3, by_plan(plan)));
  }
  census.expect_every_kind(Processor::gpu);
}

TYPED_TEST(VectorsLarge, AllVariantsOperationsAndCountsAgreeWithTheCsr) {
  using T = TypeParam;
  Draw draw(3);
  for (const TestMatrix<T>& a : varied_matrices<T>()) {
    const HybMatrix<T> hyb = a.to_hyb();
    for (const Method& method : methods()) {
      const Operation op = operations[std::max<int64_t>(0, draw.between(-2, 2))];
      std::optional<HybPlan<T>> plan;
      if (method.tuned()) plan.emplace(Exec(), op, hyb, method);
      const auto multiply = [&](T alpha, const Block<T>& x, T beta, const Block<T>& y) {
        plan ? hybmv(Exec(), alpha, *plan, x, beta, y) : hybmv(Exec(), op, alpha, hyb, x, beta, y);
      };
      const int64_t most = a.cols > 100000 ? 4 : 37;
      for (const Arrangement shape : {Arrangement{draw.between(2, most), true, draw.between(0, 3)},
                                      Arrangement{4 * draw.between(1, most / 4), true},
                                      Arrangement{draw.between(2, most), false, draw.between(0, 3)}}) {
        ASSERT_TRUE(agrees<T>(a, op, shape, static_cast<float>(draw.between(-1, 1)), multiply))
            << "variant " << int(method.variant());
      }
    }
  }
}

TYPED_TEST(VectorsLarge, EveryCountUpToMoreThanAPassIsRight) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  const auto ragged = scattered<T>(60, 40, 1, [](int64_t row, Draw&) { return row == 7 ? 33000 : row % 5; });
  const auto wide = scattered<T>(60, 1100, 1, [](int64_t row, Draw&) { return row == 7 ? 33000 : row % 5; });
  for (const auto& [a, in_slices] :
       {std::pair(ragged, false), std::pair(wide, false), std::pair(stencil<T>(64, 9), true)}) {
    for (const Method& method : methods()) {
      if (!method.tuned()) continue;
      const HybPlan<T> plan(Exec(), Operation::none, a.to_hyb(), method);
      ASSERT_EQ(plan.data().diagonals.first_slots.extent(0) > 0, in_slices);
      ASSERT_EQ(plan.data().copies_x, a.cols == 40 && plan.data().method.processor == Processor::gpu);
      ASSERT_TRUE(in_slices || plan.data().panels.at(0).parts > 1);
      for (int64_t count = 1; count * sizeof(T) <= 300; ++count) {
        for (const Arrangement shape : {Arrangement{count, true}, Arrangement{count % 20 + 1, false, 1}})
          ASSERT_TRUE(
              agrees<T>(a, Operation::none, shape, static_cast<float>(count / 2 % 2 * 3), by_plan(plan)));
      }
    }
  }
}

TYPED_TEST(VectorsLarge, AYThatIsPastTheCacheIsRight) {
  NEEDS_THE_TUNED_TIER();
  using T = TypeParam;
  Method method;
  method.device = detail::device_traits(Exec());
  method.device->cache_bytes = 64;
  for (const auto& [a, op] : smallest_products<T>()) {
    const HybPlan<T> plan(Exec(), op, a.to_hyb(), method);
    for (const Arrangement shape : {Arrangement{16, true}, Arrangement{19, true, 13}})
      EXPECT_TRUE(agrees<T>(a, op, shape, 0, by_plan(plan)));
  }
}

TEST(VectorsOnACpu, ACpuTakesScatteredVectorsOneAtATimeOnlyIfSeveralWouldCrowdItsCache) {
  NEEDS_THE_TUNED_TIER();
  if (on_gpu) GTEST_SKIP() << "this is a CPU's rule";
  const auto a = scattered<double>(300, 70000, 3, [](int64_t, Draw& d) { return d.between(5, 20); });
  for (const auto& [cache_bytes, together] : {std::pair(1 << 20, false), std::pair(1 << 30, true)}) {
    Method method;
    method.device = detail::device_traits(Exec());
    method.device->cache_bytes = cache_bytes;
    const HybPlan<double> plan(Exec(), Operation::none, a.to_hyb(), method);
    EXPECT_EQ(plan.data().scattered, !together);
    EXPECT_TRUE(agrees<double>(a, Operation::none, {7, false}, 2, by_plan(plan)));
  }
}

TEST(Vectors, KokkossOwnLayoutsMayBeMixedAndRecordedAndGiveTheSameBitsEachTime) {
  NEEDS_THE_TUNED_TIER();
  auto a = scattered<double>(90, 40, 1, [](int64_t row, Draw&) { return row == 7 ? 9000 : row % 5; });
  const HybPlan<double> plan(Exec(), Operation::none, a.to_hyb());
  const auto recorded = [&](double alpha, const Block<double>& x, double beta, const Block<double>& y) {
    const Kokkos::View<double**, Kokkos::LayoutLeft, DeviceSpace> left("left", 40, 4);
    Kokkos::deep_copy(left, x);
    const Kokkos::View<double**, Kokkos::LayoutRight, DeviceSpace> right(y.data(), 90, 4);
    Graph(Exec(), [&](const Queue& queue) { hybmv(queue, alpha, plan, left, beta, right); }).replay();
  };
  EXPECT_TRUE(agrees<double>(a, Operation::none, {4, true}, 1, recorded));

  for (double& value : a.val) value /= 7;
  const HybPlan<double> rounding(Exec(), Operation::none, a.to_hyb());
  const Vector<double> x = upload(Draw(1).numbers<double>(160)), first("y", 360), again("y", 360);
  const Arrangement shape{4, true};
  hybmv(Exec(), 1, rounding, shape.view(x, 40), 0, shape.view(first, 90));
  Graph(Exec(), [&](const Queue& queue) {
    hybmv(queue, 1, rounding, shape.view(x, 40), 0, shape.view(again, 90));
  }).replay();
  EXPECT_TRUE(same_bits(download(again), download(first)));
}

TEST(Vectors, TheBytesMovedCountACopyOfXOnlyWhereOneIsMade) {
  NEEDS_THE_TUNED_TIER();
  const auto a = scattered<double>(90, 40, 1, [](int64_t row, Draw&) { return row == 7 ? 9000 : row % 5; });
  const HybPlan<double> plan(Exec(), Operation::none, a.to_hyb(), methods().back());
  const Vector<double> x("x", 40 * 9), y("y", 90 * 9);
  const auto moved = [&](const Arrangement& shape) -> int64_t {
    const auto product = detail::product_of<double>(Exec(), 1, shape.view(x, 40), 0, shape.view(y, 90));
    if constexpr (has_tuned) return detail::bytes_moved_tuned(plan.data(), plan.bytes(), product);
    return 0;
  };
  const int64_t copy = sizeof(double) * 40 * 8, matrix = plan.bytes() - copy;
  EXPECT_EQ(moved({1, false}), matrix);
  EXPECT_EQ(moved({9, true}), matrix);
  EXPECT_EQ(moved({8, false}), matrix + 2 * copy);
  EXPECT_EQ(moved({9, false}), 2 * matrix + 2 * copy);
}

TEST(VectorsPlanLarge, RoomForACopyOfXNeverMakesAPlanAQuarterLargerThanTheCsr) {
  NEEDS_THE_TUNED_TIER();
  using T = Kokkos::complex<double>;
  for (const auto& [cols, copies] : {std::pair(129000, false), std::pair(60000, true)}) {
    // Each row is a task, with much padding.
    const auto a = scattered<T>(32000, cols, 1, [](int64_t row, Draw&) { return row == 7 ? 256 : 129; });
    Method method(hardware_lanes == 64 ? Variant::gpu64 : Variant::gpu32);
    method.shapes.task_entries = 256;
    method.thresholds.near_cache_bytes = 0;
    const HybPlan<T> plan(Exec(), Operation::none, a.to_hyb(), method);
    EXPECT_LE(plan.bytes(), 25 * a.row_ptr.back());
    EXPECT_EQ(plan.data().copies_x, copies) << plan.bytes() / 20. / a.row_ptr.back();
  }
}

TEST(Vectors, WrongShapesAndSharedElementsAreRefused) {
  const HybMatrix<double> a = stencil<double>(3, 3).to_hyb();
  const Kokkos::View<double**, Kokkos::LayoutRight, DeviceSpace> all("all", 9, 6), low("low", 8, 2);
  const auto columns = [&](int first, int end) {
    return Kokkos::subview(all, Kokkos::ALL, std::pair(first, end));
  };
  const auto multiply = [&](const auto& x, const auto& y) { hybmv(Exec(), Operation::none, 1, a, x, 0, y); };
  EXPECT_NO_THROW(multiply(columns(0, 3), columns(3, 6)));
  EXPECT_NO_THROW(multiply(columns(0, 0), columns(0, 0)));
  EXPECT_TRUE(refused<InvalidValue>([&] { multiply(columns(0, 3), columns(2, 5)); }, "x and y"));
  EXPECT_TRUE(refused<InvalidSize>([&] { multiply(columns(0, 3), columns(3, 5)); }, "second extents"));
  EXPECT_TRUE(refused<InvalidSize>([&] { multiply(columns(0, 2), low); }, "y"));
  Kokkos::fence();
}

}  // namespace
}  // namespace minimove::test
