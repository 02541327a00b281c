// The forms that HIP takes in place of Kokkos's reductions, scans and atomic additions, on any back end.
#include "minimove/core/reductions.hpp"

#include <cmath>
#include "support.hpp"

namespace minimove::test {
namespace {

struct Element {
  Span<const int64_t> values;
  KOKKOS_INLINE_FUNCTION int64_t operator()(int64_t i) const { return values(i); }
};

TEST(Reductions, AgreeWithSerialCode) {
  using detail::Reduction;
  Draw draw(1);
  for (const int64_t count : {0, 1, 31, 32, 33, 1024, 1025, 70'000}) {
    std::vector<int64_t> host(count), sums(count);
    for (int64_t& value : host) value = draw.between(0, 1) * draw.between(0, int64_t{1} << 40);
    std::exclusive_scan(host.begin(), host.end(), sums.begin(), int64_t{0});
    const int64_t total = std::accumulate(host.begin(), host.end(), int64_t{0});
    const int64_t most = host.empty() ? 0 : *std::max_element(host.begin(), host.end());

    const Vector<int64_t> values = upload(host);
    const Element term{values};
    EXPECT_EQ(detail::reduce<Reduction::sum>(Exec(), "test", count, term), total);
    EXPECT_EQ(detail::reduce<Reduction::largest>(Exec(), "test", count, term), most);
    EXPECT_EQ(detail::reduce_with_atomics<Reduction::sum>(Exec(), "test", count, term), total);
    EXPECT_EQ(detail::reduce_with_atomics<Reduction::largest>(Exec(), "test", count, term), most);
    for (const auto scan : {detail::exclusive_scan, detail::scan_in_pieces}) {
      const Vector<int64_t> sizes = upload(host);
      EXPECT_EQ(scan(Exec(), "test", sizes), total);
      EXPECT_EQ(download(sizes), sums) << count;
    }
  }
}

template <class Real>
struct AddBySwapping {
  Span<Real> sums;
  KOKKOS_INLINE_FUNCTION void operator()(int64_t i) const {
    detail::add_by_swapping(sums(i % 3), static_cast<Real>(i));
  }
};

template <class Real>
void expect_no_addition_lost() {
  const Vector<Real> sums = upload(std::vector<Real>{0, -5, NAN});
  detail::for_each(Exec(), "test", 300, AddBySwapping<Real>{sums});
  const std::vector<Real> found = download(sums);
  EXPECT_EQ(found[0], 14850);
  EXPECT_EQ(found[1], 14945);
  EXPECT_TRUE(std::isnan(found[2]));
}

TEST(Reductions, AnAdditionBySwappingLosesNothingAndEndsOnANan) {
  expect_no_addition_lost<float>();
  expect_no_addition_lost<double>();
}

#if defined(KOKKOS_ENABLE_HIP) && MINIMOVE_GPU_RUNTIME
TEST(Reductions, OnlyPlainDeviceMemoryTakesTheAtomicInstruction) {
  EXPECT_FALSE(detail::may_be_fine_grained(detail::allocate<double>("test", 9).data() + 1));
  EXPECT_TRUE(detail::may_be_fine_grained(detail::allocate<double, PinnedSpace>("test", 9).data()));
  void* fine = nullptr;
  ASSERT_EQ(hipExtMallocWithFlags(&fine, 64, hipDeviceMallocFinegrained), hipSuccess);
  const Span<double> y(static_cast<double*>(fine) + 1, 2);
  EXPECT_TRUE(detail::may_be_fine_grained(y.data()));

  // {{1, 2}, {3, 4}}, half of it in each part.
  const auto a = csr2hyb(Exec(), 2, 2, Descriptor(), upload<double>({1, 2, 3, 4}), upload<int32_t>({0, 2, 4}),
                         upload<int32_t>({0, 1, 0, 1}), Partition::user, 1, Variant::baseline);
  hybmv(Exec(), Operation::transpose, 1.0, a, upload<double>({10, 100}), 0.0, y);
  EXPECT_EQ(download(y), (std::vector<double>{310, 420}));
  EXPECT_EQ(hipFree(fine), hipSuccess);
}
#endif

}  // namespace
}  // namespace minimove::test
