#include "sparse_support.hpp"

#ifdef MINIMOVE_HAVE_KOKKOS_KERNELS
#include "minimove/hyb/from_kokkos_kernels.hpp"
#endif

namespace minimove::test {
namespace {

/// Rows of 3, 0 and 1 entries.
TestMatrix<double> three_rows() {
  TestMatrix<double> a(3, 4, [](int64_t row) {
    return std::vector<std::vector<int64_t>>{{0, 2, 3}, {}, {1}}[row];
  });
  a.val = {1, 2, 3, 4};
  return a;
}

TEST(Conversion, TheLayoutIsColumnMajorWithPaddingMinusOneInBothBases) {
  for (const Method& method : methods()) {
    const HybMatrix<double> hyb = three_rows().to_hyb(1, Partition::automatic, 0, method);
    EXPECT_EQ(hyb.ell_width, 2);
    EXPECT_EQ(download(hyb.ell_col), (std::vector<int32_t>{1, -1, 2, 3, -1, -1}));
    EXPECT_EQ(download(hyb.ell_val), (std::vector<double>{1, 0, 4, 2, 0, 0}));
    EXPECT_EQ(download(hyb.coo_row), std::vector<int32_t>{1});
    EXPECT_EQ(download(hyb.coo_col), std::vector<int32_t>{4});
    EXPECT_EQ(download(hyb.coo_val), std::vector<double>{3});
  }
}

TEST(Conversion, EachPartitionGivesItsWidth) {
  EXPECT_EQ(three_rows().to_hyb(0, Partition::max).ell_width, 3);
  EXPECT_EQ(three_rows().to_hyb(0, Partition::max).coo_nnz, 0);
  EXPECT_EQ(three_rows().to_hyb(0, Partition::user, 0).coo_nnz, 4);
  for (const int64_t rows : {1, 2, 3}) {
    const TestMatrix<double> none(rows, 5, [](int64_t) { return std::vector<int64_t>(); });
    EXPECT_EQ(none.to_hyb().ell_width, 0);
    EXPECT_EQ(none.to_hyb(0, Partition::max).ell_width, 0);
  }
}

TEST(Conversion, AWidthPastTheLimitIsRefusedWithItsSize) {
  EXPECT_TRUE(
      refused<InvalidValue>([] { three_rows().to_hyb(0, Partition::user, 4); }, "ELL width 4 (12 slots"));
  EXPECT_TRUE(
      refused<InvalidValue>([] { three_rows().to_hyb(0, Partition::user, INT64_MAX); }, "2.76701e+19 slots"));
  EXPECT_TRUE(
      refused<InvalidValue>([] { stencil<float>(10, 10, 3).to_hyb(0, Partition::max); }, "ELL width 100"));
}

TEST(Conversion, MemoryThatIsNotThereIsRefusedWithItsSize) {
  EXPECT_TRUE(refused<MemoryError>([] { detail::allocate<double>("huge", int64_t{1} << 61); },
                                   "2305843009213693952 elements of 8 bytes"));
}

TEST(Conversion, BrokenIndicesAreNamed) {
  TestMatrix<double> a = three_rows();
  a.col[2] = 4;
  EXPECT_TRUE(refused<InvalidValue>([&] { a.to_hyb(); }, "entry 2 has column 4"));
  a.row_ptr[2] = 1;
  EXPECT_TRUE(refused<InvalidValue>([&] { a.to_hyb(); }, "row 1 runs from 3 to 1"));
}

TEST(Conversion, AColumnIsJudgedInItsOwnWidth) {
  const auto convert = [](auto column) {
    using Index = decltype(column);
    csr2hyb(Exec(), 1, 4, Descriptor{}, upload<float>({1, 2}), upload<Index>({0, 2}),
            upload<Index>({0, column}));
  };
  EXPECT_TRUE(
      refused<InvalidValue>([&] { convert((int64_t{1} << 32) + 1); }, "entry 1 has column 4294967297"));
  EXPECT_TRUE(refused<InvalidValue>([&] { convert(1 - (int64_t{1} << 32)); }, "column -4294967295"));
  EXPECT_TRUE(refused<InvalidValue>([&] { convert(UINT64_MAX); }, "column 18446744073709551615"));
  EXPECT_TRUE(refused<InvalidValue>([&] { convert(UINT32_MAX); }, "column 4294967295"));
  EXPECT_NO_THROW(convert(uint16_t{3}));
}

template <class T>
class ConversionOf : public testing::Test {};
TYPED_TEST_SUITE(ConversionOf, ValueTypes);

TYPED_TEST(ConversionOf, CsrToHybToCsrIsTheIdentity) {
  using T = TypeParam;
  Draw draw(11);
  for (int trial = 0; trial < 24; ++trial) {
    const int base = trial % 2;
    auto a = scattered<T>(trial < 2 ? 0 : draw.between(1, 400), trial == 2 ? 0 : draw.between(1, 400), trial,
                          [](int64_t row, Draw& d) { return d.between(0, row == 5 ? 3000 : 20); });
    a.val = draw.bits<T>(a.row_ptr.back());
    const Method method = methods()[trial / 2 % methods().size()];
    const int64_t width = draw.between(0, ell_width_limit(a.rows, a.row_ptr.back()));
    const HybMatrix<T> hyb =
        a.to_hyb(base, trial % 3 == 0 ? Partition::automatic : Partition::user, width, method);
    const Vector<T> val("val", hyb.nnz);
    const Vector<int32_t> col("col", hyb.nnz);
    const Vector<int64_t> row_ptr("row_ptr", a.rows + 1);
    hyb2csr(Exec(), hyb, val, row_ptr, col, method);
    ASSERT_TRUE(same_bits(download(row_ptr), a.rebased(a.row_ptr, base))) << "trial " << trial;
    ASSERT_TRUE(same_bits(download(col), a.rebased(a.col, base))) << "trial " << trial;
    ASSERT_TRUE(same_bits(download(val), a.val)) << "trial " << trial;
  }
}

TEST(Conversion, AKokkosKernelsMatrixConverts) {
#ifdef MINIMOVE_HAVE_KOKKOS_KERNELS
  const TestMatrix<double> a = three_rows();
  using Matrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, DeviceSpace>, void, size_t>;
  const Matrix theirs("a", 3, 4, 4, upload(a.val),
                      upload(std::vector<size_t>(a.row_ptr.begin(), a.row_ptr.end())), upload(a.col));
  const Vector<double> y("y", 3);
  multiply<double>(Method(), Operation::none, 1, csr2hyb(Exec(), theirs), upload<double>({1, 10, 100, 1000}),
                   0, y);
  EXPECT_EQ(download(y), (std::vector<double>{3201, 0, 40}));

  using Wide = KokkosSparse::CrsMatrix<double, int64_t, Kokkos::Device<Exec, DeviceSpace>, void, size_t>;
  const auto wide = [&](int64_t last_column) {
    return Wide("a", 3, 4, 4, upload(a.val), upload(std::vector<size_t>{0, 3, 3, 4}),
                upload<int64_t>({0, 2, 3, last_column}));
  };
  EXPECT_TRUE(refused<InvalidValue>([&] { csr2hyb(Exec(), wide((int64_t{1} << 32) + 1)); },
                                    "entry 3 has column 4294967297"));
  NEEDS_THE_TUNED_TIER();
  auto plan = make_plan(Exec(), Operation::none, wide(1), Values::changing);
  const auto values = upload<double>({2, 4, 6, 8}), x = upload<double>({1, 10, 100, 1000});
  plan.update_values(Exec(), values);
  hybmv(Exec(), 1, plan, x, 0, y);
  EXPECT_EQ(download(y), (std::vector<double>{6402, 0, 80}));
#else
  GTEST_SKIP() << "built without Kokkos Kernels";
#endif
}

}  // namespace
}  // namespace minimove::test
