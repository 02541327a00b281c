#include "bench/kernels/peers.hpp"

#include <map>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/run/memory.hpp"
#include "common/model/sizing.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

struct MockOperands {
  static constexpr const char* kernel = "mocking";
  int size;
};

/// Each candidate's algorithm, or why it is skipped.
Names outcomes(const Candidates& candidates) {
  Names found;
  for (const auto& candidate : candidates) {
    try {
      found.push_back(candidate().algorithm);
    } catch (const Skip& cause) {
      found.emplace_back(cause.what());
    }
  }
  return found;
}

TEST(Peers, TwoVendorsStandSideBySideAndOneMayDecline) {
  Peers<MockOperands> peers;
  peers.add(Contender::vendor, [](const MockOperands& operands) {
    if (operands.size > 10) throw Skip("too large for the first");
    return only({"first"});
  });
  peers.add(Contender::vendor, [](const MockOperands&) { return only({"second"}); });
  EXPECT_EQ(outcomes(peers.candidates(Contender::vendor, {1})), (Names{"first", "second"}));
  EXPECT_EQ(outcomes(peers.candidates(Contender::vendor, {11})),
            (Names{"too large for the first", "second"}));
  EXPECT_TRUE(fails_with([&] { peers.candidates(Contender::kokkos_kernels, {1}); },
                         "no kokkos-kernels peer for mocking"));
}

Case product_case(int64_t rows, int64_t cols, int64_t per_row) {
  Case c = default_case(*std::find_if(registry().begin(), registry().end(),
                                      [](const Function& f) { return f.name == "hybmv"; }));
  c.precision = Precision::f64_c;
  MatrixSpec& matrix = c.own.as<ProductParameters>().matrix;
  matrix.kind = MatrixKind::uniform;
  matrix.rows = rows;
  matrix.cols = cols;
  matrix.per_row = per_row;
  return c;
}

HostMatrix matrix_of(const Case& c) { return {c, c.own.as<ProductParameters>()}; }

using Entry = std::pair<std::pair<int64_t, int64_t>, std::complex<double>>;

std::vector<Entry> entries_of(const HostMatrix& a) {
  std::vector<Entry> entries;
  for (int64_t row = 0; row < a.shape.rows; ++row) {
    for (int64_t k = a.csr.row_ptr[row]; k < a.csr.row_ptr[row + 1]; ++k)
      entries.push_back({{row, a.csr.col[k]}, element(Precision::f64_c, a.values.data(), k)});
  }
  return entries;
}

TEST(Peers, OnlyWholeDenseBlocksAreOffered) {
  const auto sizes = [](std::vector<int32_t> last_row) {
    std::vector<int32_t> columns{0, 1, 2, 3, 0, 1, 2, 3, 2, 3};
    columns.insert(columns.end(), last_row.begin(), last_row.end());
    const int64_t starts[] = {0, 4, 8, 10, static_cast<int64_t>(columns.size())};
    Csr csr{4, 4, Buffer<int64_t>(5), Buffer<int32_t>(starts[4])};
    std::copy_n(starts, 5, csr.row_ptr.begin());
    std::copy(columns.begin(), columns.end(), csr.col.begin());
    Names names;
    for (const Blocks& blocks : dense_blocks_of(csr)) names.push_back(blocks.name());
    return names;
  };
  EXPECT_EQ(sizes({2, 3}), (Names{"BSR 2x2 by columns", "BSR 2x2 by rows"}));
  EXPECT_EQ(sizes({1, 2}), Names());
  EXPECT_EQ(sizes({3}), Names());
}

TEST(Peers, ATransposedCopyHasEveryEntryInOrder) {
  // Many bands of rows; more bands than rows; and one band, with empty columns.
  for (const Case& c : {product_case(1001, 37, 5), product_case(9, 9, 9), product_case(7, 500, 3)}) {
    const HostMatrix a = matrix_of(c);
    for (const bool conjugated : {false, true}) {
      std::map<Entry::first_type, Entry::second_type> expected;
      for (const auto& [place, value] : entries_of(a))
        expected[{place.second, place.first}] = conjugated ? std::conj(value) : value;
      const HostMatrix t = transpose_of(a, c.precision, conjugated);
      EXPECT_EQ(entries_of(t), std::vector<Entry>(expected.begin(), expected.end()));
      EXPECT_EQ(std::pair(t.shape.rows, t.shape.cols), std::pair(a.shape.cols, a.shape.rows));
    }
  }
}

TEST(Peers, AnyPeerIsAlsoGivenTheTransposeToMultiplyUntransposed) {
  Peers<SpmvOperands> peers;
  peers.add(Contender::vendor, [](const SpmvOperands& operands) {
    return only(
        {fmt::format("{} of {} rows", "NTC"[static_cast<int>(operands.trans)], operands.a.shape.rows)});
  });
  const HostMatrix a = matrix_of(product_case(8, 5, 2));
  const auto tried = [&](Trans trans) {
    PeerProducts products(peers);
    return outcomes(products.candidates(Contender::vendor, {Precision::f64_c, trans, 1, 0, a}));
  };
  EXPECT_EQ(tried(Trans::n), Names{"N of 8 rows"});
  EXPECT_EQ(tried(Trans::c), (Names{"N of 5 rows on a transposed copy", "C of 8 rows"}));
}

TEST(Peers, TheCopyAndTheVariantsThatAreHeldTogetherCountAgainstMemory) {
  Case ours = product_case(1'000'000, 1'000'000, 50);
  ours.own.as<ProductParameters>().trans = Trans::t;
  Case peer = ours;
  peer.variant = Contender::vendor;
  const double matrix = expected_work(ours).csr_bytes;
  EXPECT_GE(expected_work(peer).host_bytes, expected_work(ours).host_bytes + matrix);
  const FreeMemory free{1e12, expected_work(peer).device_bytes + matrix, false};
  EXPECT_NO_THROW(require_fit(expected_work(peer), DeviceMemory::device, free));
  EXPECT_THROW(require_fit(memory_together({ours, peer}), DeviceMemory::device, free), OutOfMemory);
}

}  // namespace
}  // namespace minimove::driver::test
