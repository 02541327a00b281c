// The forms that HIP takes in place of Kokkos's reductions, scans and atomic additions, on any back end.
#include "minimove/core/reductions.hpp"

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

}  // namespace
}  // namespace minimove::test
