#include "support.hpp"

namespace minimove::test {
namespace {

using Bytes = std::vector<char>;
using HostBytes = Span<char, Kokkos::HostSpace>;

struct Shape {
  int64_t rows, cols, size, host_leading, device_leading;
  int64_t bytes(int64_t leading) const { return ((cols - 1) * leading + rows) * size + 7; }

  Bytes copied(const Bytes& source, int64_t source_leading, Bytes target, int64_t target_leading) const {
    for (int64_t col = 0; col < cols; ++col)
      std::memcpy(&target[col * target_leading * size], &source[col * source_leading * size], rows * size);
    return target;
  }
};

/// Checks set alone, and then get alone, through the vector calls where there is one row.
void check_both_ways(const Shape& s, const TransferWorkspace& workspace, bool pinned, bool async) {
  SCOPED_TRACE(testing::Message() << s.rows << " x " << s.cols << " of " << s.size << ", leading "
                                  << s.host_leading << " and " << s.device_leading << ", variant "
                                  << int(workspace.variant()) << ", pinned " << pinned << ", async "
                                  << async);
  const Bytes on_host = Draw(1).bits<char>(s.bytes(s.host_leading));
  const Bytes on_device = Draw(2).bits<char>(s.bytes(s.device_leading));
  Bytes pageable = on_host;
  const auto locked = detail::allocate<char, PinnedSpace>("test", pinned ? on_host.size() : 0);
  const HostBytes host(pinned ? locked.data() : pageable.data(), on_host.size());
  std::copy(on_host.begin(), on_host.end(), host.data());
  const Exec exec;
  using D = Vector<char>;

  D device = upload(on_device);
  if (s.rows == 1) {
    (async ? set_vector_async<HostBytes, D> : set_vector<HostBytes, D>)(exec, s.cols, s.size, host,
                                                                        s.host_leading, device,
                                                                        s.device_leading, workspace);
  } else {
    (async ? set_matrix_async<HostBytes, D> : set_matrix<HostBytes, D>)(exec, s.rows, s.cols, s.size, host,
                                                                        s.host_leading, device,
                                                                        s.device_leading, workspace);
  }
  ASSERT_TRUE(same_bits(download(device), s.copied(on_host, s.host_leading, on_device, s.device_leading)));

  device = upload(on_device);
  if (s.rows == 1) {
    (async ? get_vector_async<D, HostBytes> : get_vector<D, HostBytes>)(exec, s.cols, s.size, device,
                                                                        s.device_leading, host,
                                                                        s.host_leading, workspace);
  } else {
    (async ? get_matrix_async<D, HostBytes> : get_matrix<D, HostBytes>)(exec, s.rows, s.cols, s.size, device,
                                                                        s.device_leading, host,
                                                                        s.host_leading, workspace);
  }
  if (async) exec.fence();
  ASSERT_TRUE(same_bits(Bytes(host.data(), host.data() + on_host.size()),
                        s.copied(on_device, s.device_leading, on_host, s.host_leading)));
}

TEST(Transfer, AnyElementSizeAndIncrementsThroughManySmallChunks) {
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method, 8192);
    int trial = 0;
    for (const int64_t size : {1, 2, 3, 4, 8, 12, 16, 3000}) {
      for (const auto& [host, device] : {std::pair{1, 1}, {2, 1}, {1, 3}, {5, 2}}) {
        ++trial;
        check_both_ways({1, size > 100 ? 7 : 1201, size, host, device}, workspace, trial % 3 == 0,
                        trial % 5 < 2);
      }
    }
  }
}

TEST(Transfer, MatricesKeepTheirPadding) {
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method, 8192);
    for (const int mode : {0, 1, 2, 3}) {
      for (const Shape& shape :
           {Shape{7, 90, 4, 9, 8}, {700, 5, 8, 700, 701}, {33, 20, 16, 33, 33}, {600, 1, 8, 640, 700}}) {
        check_both_ways(shape, workspace, mode / 2 == 1, mode % 2 == 1);
      }
    }
  }
}

TEST(TransferLarge, ThreadsShareEachChunk) {
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method);
    for (const bool pinned : {false, true}) {
      for (const Shape& shape : {Shape{1, 700001, 8, 1, 1}, {1, 300001, 8, 2, 3}, {5001, 99, 4, 5003, 5001}})
        check_both_ways(shape, workspace, pinned, false);
    }
  }
}

template <class T>
class TransferOf : public testing::Test {};
TYPED_TEST_SUITE(TransferOf, ValueTypes);

TYPED_TEST(TransferOf, SetThenGetIsTheIdentity) {
  using T = TypeParam;
  Draw draw(5);
  for (const Method& method : methods()) {
    const TransferWorkspace workspace(method, 4096);
    for (int trial = 0; trial < 5; ++trial) {
      const int64_t n = draw.between(1, 2000), inc = draw.between(1, 4);
      const std::vector<T> sent = draw.bits<T>(n);
      std::vector<T> back(n);
      const Vector<T> device("device", n * inc);
      set_vector(Exec(), n, sizeof(T), Span<const T, Kokkos::HostSpace>(sent.data(), n), 1, device, inc,
                 workspace);
      get_vector(Exec(), n, sizeof(T), device, inc, Span<T, Kokkos::HostSpace>(back.data(), n), 1, workspace);
      ASSERT_TRUE(same_bits(back, sent));
    }
  }
}

TEST(TransferRules, ChecksComeInTheContractsOrder) {
  const TransferWorkspace workspace({}, 64);
  Bytes memory(40);
  const HostBytes host(memory.data(), memory.size());
  const Vector<char> device("device", 40);
  EXPECT_NO_THROW(set_vector(Exec(), 0, -1, HostBytes(), 0, Vector<char>(), -1, workspace));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { set_vector(Exec(), -1, 4, HostBytes(), 1, device, 1, workspace); }, "-1"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { set_vector(Exec(), 2, 4, host, 0, device, 1, workspace); }, "0 and 1"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { get_vector(Exec(), 2, 4, device, 1, host, -2, workspace); }, "1 and -2"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { get_vector(Exec(), 2, 0, device, 1, host, 1, workspace); }, "of 0 bytes"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { set_matrix(Exec(), 3, 2, 4, host, 2, device, 3, workspace); }, "2 and 3"));
  EXPECT_TRUE(refused<InvalidPointer>([&] { set_vector(Exec(), 2, 4, HostBytes(), 1, device, 1, workspace); },
                                      "source is null"));
  EXPECT_TRUE(refused<InvalidSize>([&] { set_vector(Exec(), 6, 4, host, 1, device, 2, workspace); },
                                   "40 bytes, but must hold 44"));
}

TEST(TransferRules, StagingIsAtMost64MiB) {
  EXPECT_TRUE(refused<InvalidSize>([] { TransferWorkspace({}, (64 << 20) + 1).bytes(); }, "67108865"));
  EXPECT_EQ(TransferWorkspace(methods().back()).bytes(), TransferWorkspace::default_bytes);
}

}  // namespace
}  // namespace minimove::test
