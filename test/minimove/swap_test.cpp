#include <array>

#include "minimove/core/overlap.hpp"
#include "support.hpp"

namespace minimove::test {
namespace {

int64_t place(int64_t n, int64_t increment, int64_t i) {
  return increment < 0 ? (n - 1 - i) * -increment : i * increment;
}

template <class T>
class Swap : public testing::Test {};
TYPED_TEST_SUITE(Swap, ValueTypes);

template <class T>
class SwapLarge : public testing::Test {};
TYPED_TEST_SUITE(SwapLarge, ValueTypes);

/// The increments of x and y, and how many elements each starts after its array does.
using Layout = std::array<int64_t, 4>;
const Layout layouts[] = {{1, 1, 0, 0}, {1, 1, 1, 1},  {1, 1, 3, 2},  {-1, -1, 3, 3},
                          {2, 1, 0, 1}, {1, -2, 0, 0}, {-3, -2, 1, 0}};

template <class T>
void check_swap(int64_t n, const Layout& layout, const Method& method) {
  const auto [incx, incy, skip_x, skip_y] = layout;
  auto x = Draw(n).bits<T>(n * std::abs(incx) + 9);
  auto y = Draw(n + 1).bits<T>(n * std::abs(incy) + 9);
  const auto dx = upload(x);
  const auto dy = upload(y);
  swap(Exec(), n, from(dx, skip_x), incx, from(dy, skip_y), incy, method);
  for (int64_t i = 0; i < n; ++i) std::swap(x[skip_x + place(n, incx, i)], y[skip_y + place(n, incy, i)]);
  ASSERT_TRUE(same_bits(download(dx), x))
      << "n " << n << ", incx " << incx << ", variant " << int(method.variant());
  ASSERT_TRUE(same_bits(download(dy), y))
      << "n " << n << ", incy " << incy << ", variant " << int(method.variant());
}

template <class T>
void check_every_layout(std::initializer_list<int64_t> sizes) {
  for (const Method& method : methods()) {
    for (const int64_t n : sizes) {
      for (const Layout& layout : layouts) check_swap<T>(n, layout, method);
    }
  }
}

TYPED_TEST(Swap, MovesEachElementAtEveryAlignmentAndLeavesTheRest) {
  check_every_layout<TypeParam>({1, 2, 5, 257});
}

TYPED_TEST(SwapLarge, MovesEachElementAtEveryAlignmentAndLeavesTheRest) {
  check_every_layout<TypeParam>({4099, 40001});
}

TYPED_TEST(Swap, TheWordAndTileKernelsAreRightAtTheLeastSizeThatAGpuGivesThem) {
  for (const Layout& layout : {layouts[1], layouts[5]})
    check_swap<TypeParam>(32772, layout, methods().back());
}

TYPED_TEST(Swap, TwiceIsTheIdentity) {
  Draw draw(1);
  for (int trial = 0; trial < 20; ++trial) {
    const int64_t n = draw.between(1, 3000);
    const int64_t incx = draw.between(1, 3) * (trial % 2 == 0 ? 1 : -1);
    const int64_t incy = draw.between(1, 3) * (trial % 3 == 0 ? -1 : 1);
    const auto x = draw.bits<TypeParam>(3 * n);
    const auto y = draw.bits<TypeParam>(3 * n);
    const auto dx = upload(x);
    const auto dy = upload(y);
    swap(Exec(), n, dx, incx, dy, incy, methods()[trial % methods().size()]);
    ASSERT_FALSE(same_bits(download(dx), x));
    swap(Exec(), n, dx, incx, dy, incy);
    ASSERT_TRUE(same_bits(download(dx), x));
    ASSERT_TRUE(same_bits(download(dy), y));
  }
}

TYPED_TEST(Swap, BatchesAgreeWithSingleSwaps) {
  using T = TypeParam;
  for (const Method& method : methods()) {
    for (const auto& [n, incy, stride] : {std::tuple{5, -2, 11}, {9000, 1, 9000}, {9001, -2, 18003}}) {
      const int batches = 4;
      const auto x = Draw(1).bits<T>(stride * batches);
      const auto y = Draw(2).bits<T>(stride * batches);
      const Vector<T> xs[] = {upload(x), upload(x), upload(x)};
      const Vector<T> ys[] = {upload(y), upload(y), upload(y)};
      std::vector<VectorPointer<T>> x_list;
      std::vector<VectorPointer<T>> y_list;
      for (int64_t b = batches - 1; b >= 0; --b) {
        swap(Exec(), n, from(xs[0], b * stride), 1, from(ys[0], b * stride), incy, Variant::baseline);
        x_list.push_back({xs[2].data() + b * stride});
        y_list.push_back({ys[2].data() + b * stride});
      }
      swap_strided_batched(Exec(), n, xs[1], 1, stride, ys[1], incy, stride, batches, method);
      const auto lists = std::pair(upload(x_list), upload(y_list));
      swap_batched(Exec(), n, lists.first, 1, lists.second, incy, batches, method);
      for (const int form : {1, 2}) {
        ASSERT_TRUE(same_bits(download(xs[form]), download(xs[0]))) << "form " << form << ", n " << n;
        ASSERT_TRUE(same_bits(download(ys[form]), download(ys[0]))) << "form " << form << ", n " << n;
      }
    }
  }
}

TEST(SwapRules, NoElementsIsNoWorkEvenWithNullVectors) {
  const auto x = upload<double>({1, 2});
  swap(Exec(), 0, x, 0, Vector<double>(), 0);
  swap(Exec(), -5, x, 1, x, 1);
  EXPECT_EQ(download(x), (std::vector<double>{1, 2}));
}

TEST(SwapRules, InterleavedVectorsOfOneArrayAreSwapped) {
  const auto both = upload<double>({1, 2, 3, 4, 5, 6});
  swap(Exec(), 3, both, 2, from(both, 1), 2);
  EXPECT_EQ(download(both), (std::vector<double>{2, 1, 4, 3, 6, 5}));
}

TEST(SwapRules, IncrementZeroIsFineForOneElement) {
  const auto both = upload<float>({1, 2});
  swap(Exec(), 1, both, 0, from(both, 1), 0);
  EXPECT_EQ(download(both), (std::vector<float>{2, 1}));
}

TEST(SwapRules, RefusalsGiveTheValuesFound) {
  const Vector<double> x("x", 10);
  const Vector<double> y("y", 10);
  EXPECT_TRUE(refused<InvalidValue>([&] { swap(Exec(), 3, x, 0, y, 1); }, "incx is 0 with n = 3"));
  EXPECT_TRUE(refused<InvalidValue>([&] { swap(Exec(), 3, x, 2, from(x, 1), 3); }, "share an element"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { swap(Exec(), 6, x, 1, y, -2); }, "y holds 10 elements, but must hold 11"));
  EXPECT_TRUE(refused<InvalidSize>([&] { swap(Exec(), 5, x, INT64_MAX, y, 1); }, "overflows"));
  EXPECT_TRUE(refused<InvalidPointer>([&] { swap(Exec(), 3, Vector<double>(), 1, y, 1); }, "x is null"));
  const Kokkos::View<double*, Kokkos::LayoutStride, DeviceSpace> strided(x.data(),
                                                                         Kokkos::LayoutStride(5, 2));
  EXPECT_TRUE(refused<InvalidValue>([&] { swap(Exec(), 3, strided, 1, y, 1); }, "stride 2"));
}

TEST(SwapRules, TheOverlapTestAgreesWithTryingEveryPair) {
  const std::vector<char> memory(1024);
  Draw draw(3);
  for (int trial = 0; trial < 20000; ++trial) {
    const int64_t n = draw.between(1, 6), m = draw.between(1, 6), a = draw.between(1, 7),
                  b = draw.between(1, 7), offset = draw.between(-160, 160);
    bool shared = false;
    for (int64_t i = 0; i < n * m; ++i)
      shared = shared || std::abs(i / m * a * 4 - (offset + i % m * b * 4)) < 4;
    ASSERT_EQ(detail::share_an_element(4, {&memory[512], n, a}, {&memory[512 + offset], m, b}), shared)
        << n << ' ' << m << ' ' << a << ' ' << b << ' ' << offset;
  }
}

}  // namespace
}  // namespace minimove::test
