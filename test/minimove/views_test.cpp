// The calls that take their sizes and strides from the Views.
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

/// Three columns side by side, so that each has stride 3.
template <class T, class Space = DeviceSpace>
using Table = Kokkos::View<T* [3], Kokkos::LayoutRight, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class T, class Space = DeviceSpace>
auto column(T* data, int64_t rows, int which) {
  return Kokkos::subview(Table<T, Space>(data, rows), Kokkos::ALL, which);
}

TEST(Views, SwapTakesTwoColumnsOfOneTable) {
  for (const Method& method : methods()) {
    auto expected = Draw(1).bits<double>(900);
    const auto table = upload(expected);
    swap(Exec(), column(table.data(), 300, 2), column(table.data(), 300, 0), method);
    for (int row = 0; row < 300; ++row) std::swap(expected[3 * row], expected[3 * row + 2]);
    EXPECT_TRUE(same_bits(download(table), expected));
  }
}

TEST(Views, CopyFindsItsDirectionAndLeavesTheOtherColumns) {
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method, 1024);
    auto host = Draw(1).bits<float>(2100), on_device = Draw(2).bits<float>(2100), on_host = host;
    const auto device = upload(on_device);
    copy(Exec(), column(device.data(), 700, 1), column<const float, Kokkos::HostSpace>(host.data(), 700, 0),
         workspace);
    copy_async(Exec(), column<float, Kokkos::HostSpace>(host.data(), 700, 1), column(device.data(), 700, 2),
               workspace);
    Exec().fence();
    for (int row = 0; row < 700; ++row) {
      on_device[3 * row + 1] = on_host[3 * row];
      on_host[3 * row + 1] = on_device[3 * row + 2];
    }
    EXPECT_TRUE(same_bits(download(device), on_device));
    EXPECT_TRUE(same_bits(host, on_host));
  }
}

template <class T>
class ViewsOf : public testing::Test {};
TYPED_TEST_SUITE(ViewsOf, ValueTypes);

TYPED_TEST(ViewsOf, ProductsTakeXAndYFromColumnsOfOneTable) {
  using T = TypeParam;
  const TestMatrix<T> matrices[] = {stencil<T>(20, 7), scattered<T>(90, 140, 1, [](int64_t row, Draw& d) {
                                      return row == 7 ? 2100 : d.between(0, 9);
                                    })};
  for (const TestMatrix<T>& a : matrices) {
    const HybMatrix<T> hyb = a.to_hyb();
    int trial = 0;
    for (const Method& method : methods()) {
      const Operation op = operations[trial++ % 3];
      const int64_t rows = op == Operation::none ? a.rows : a.cols, cols = a.rows + a.cols - rows;
      std::vector<T> expected = Draw(1).numbers<T>(3 * 140), x(cols), y(rows);
      const auto table = upload(expected);
      for (int64_t i = 0; i < cols; ++i) x[i] = expected[3 * i + 2];
      for (int64_t i = 0; i < rows; ++i) y[i] = expected[3 * i];
      y = a.times(op, 2, x, -3, y);
      for (int64_t i = 0; i < rows; ++i) expected[3 * i] = y[i];
      multiply<T>(method, op, 2, hyb, column(table.data(), cols, 2), -3, column(table.data(), rows, 0));
      ASSERT_TRUE(equal(table, expected)) << "variant " << int(method.variant());
    }
  }
}

TEST(Views, APermutationIsAppliedAndUndone) {
  const auto p = upload<uint64_t>({3, 1, 2});
  const auto table = upload<int>({10, 0, 0, 20, 0, 0, 30, 0, 0});
  apply_permutation(Exec(), p, column(table.data(), 3, 0), column(table.data(), 3, 1), 1);
  apply_inverse_permutation(Exec(), p, column(table.data(), 3, 1), column(table.data(), 3, 2), 1);
  EXPECT_EQ(download(table), (std::vector<int>{10, 30, 10, 20, 10, 20, 30, 20, 30}));
}

TEST(Views, RefusalsGiveTheValuesFound) {
  const Vector<double> table("table", 27), four("four", 4);
  const Vector<int> p("p", 9);
  const auto x = column(table.data(), 9, 0);
  const auto hyb = stencil<double>(3, 3).to_hyb();
  const Kokkos::View<double*, Kokkos::HostSpace> host("host", 5);
  EXPECT_TRUE(refused<InvalidSize>([&] { swap(Exec(), x, four); }, "x and y hold 9 and 4 elements"));
  EXPECT_TRUE(refused<InvalidValue>([&] { swap(Exec(), x, x); }, "share an element"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { copy(Exec(), four, host, TransferWorkspace({}, 64)); }, "hold 4 and 5"));
  EXPECT_TRUE(refused<InvalidValue>([&] { hybmv(Exec(), Operation::none, 1, hyb, x, 0, from(table, 18)); },
                                    "x and y share an element"));
  EXPECT_TRUE(refused<InvalidValue>([&] { apply_permutation(Exec(), p, x, x); }, "x and y share an element"));
  EXPECT_TRUE(refused<InvalidSize>([&] { apply_permutation(Exec(), p, x, four); }, "hold 9 and 4"));
  swap(Exec(), Vector<double>(), Vector<double>());
}

}  // namespace
}  // namespace minimove::test
