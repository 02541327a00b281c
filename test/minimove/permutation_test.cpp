#include "support.hpp"

namespace minimove::test {
namespace {

/// Inverts p, checks q and the element after it, and returns the bytes moved for each entry.
template <class I>
int64_t check_inverse(const std::vector<I>& p, int base, const Method& method) {
  const auto n = static_cast<int64_t>(p.size());
  std::vector<I> expected(n + 1, -7);
  const auto q = upload(expected);
  for (int64_t i = 0; i < n; ++i) expected[p[i] - base] = static_cast<I>(i + base);
  const PermutationWorkspace workspace(n, method);
  const auto device_p = upload(p);
  for (int call = 0; call < 2; ++call) inverse_permutation(Exec(), n, device_p, q, base, workspace);
  EXPECT_TRUE(same_bits(download(q), expected))
      << "n " << n << ", base " << base << ", variant " << int(method.variant());
  return n > 0 ? workspace.moved_bytes(Exec(), n, sizeof(I)) / n : 0;
}

template <class I>
class Permutation : public testing::Test {};
TYPED_TEST_SUITE(Permutation, IndexTypes);

TYPED_TEST(Permutation, InvertsAtSizesAroundEachTile) {
  for (const Method& method : methods()) {
    for (const int64_t n : {0, 1, 2, 33, 1023, 4097, 8192, 8193}) {
      check_inverse(Draw(n).permutation<TypeParam>(n, n % 2), static_cast<int>(n % 2), method);
    }
  }
}

TYPED_TEST(Permutation, AGpuVariantPartitionsInBothPassesOrScattersInTiles) {
  NEEDS_THE_TUNED_TIER();
  const int64_t n = 2 * 8192 + 5;  // Three tiles, so that each pass has a bit to sort by.
  const int64_t direct = 2 * sizeof(TypeParam);
  std::vector<TypeParam> reversed(n);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  EXPECT_GT(check_inverse(Draw(4).permutation<TypeParam>(n, 1), 1, methods().back()), direct);
  EXPECT_EQ(check_inverse(reversed, 0, methods().back()), direct);
}

template <class I>
class PermutationLarge : public testing::Test {};
TYPED_TEST_SUITE(PermutationLarge, IndexTypes);

TYPED_TEST(PermutationLarge, InvertsManyTiles) {
  for (const Method& method : methods())
    check_inverse(Draw(70001).permutation<TypeParam>(70001, 1), 1, method);
}

TYPED_TEST(PermutationLarge, TwiceIsTheIdentity) {
  Draw draw(9);
  for (int trial = 0; trial < 12; ++trial) {
    const int64_t n = draw.between(1, 40000);
    const auto p = draw.permutation<TypeParam>(n, trial % 2);
    const auto first = upload(p);
    const Vector<TypeParam> second("second", n);
    const Vector<TypeParam> third("third", n);
    const PermutationWorkspace workspace(40000, methods()[trial % methods().size()]);
    inverse_permutation(Exec(), n, first, second, trial % 2, workspace);
    inverse_permutation(Exec(), n, second, third, trial % 2, workspace);
    ASSERT_TRUE(same_bits(download(third), p));
  }
}

TYPED_TEST(Permutation, TheIdentityIsWrittenAtAnyAlignment) {
  for (const Method& method : methods()) {
    for (const int skip : {0, 1}) {
      std::vector<TypeParam> expected(1010, -1);
      const auto p = upload(expected);
      identity_permutation(Exec(), 1003, from(p, skip), method);
      std::iota(expected.begin() + skip, expected.begin() + skip + 1003, 0);
      EXPECT_EQ(download(p), expected);
    }
  }
}

TYPED_TEST(Permutation, TheCheckNamesTheFirstBadEntry) {
  const auto fault = [](const std::vector<TypeParam>& p, int base) {
    const auto found = check_permutation(Exec(), p.size(), upload(p), base);
    return found ? std::vector<int64_t>{found->index, found->value, found->earlier} : std::vector<int64_t>();
  };
  using Fields = std::vector<int64_t>;
  EXPECT_EQ(fault({2, 0, 1}, 0), Fields());
  EXPECT_EQ(fault({3, 1, 2}, 1), Fields());
  EXPECT_EQ(fault({2, 0, 1}, 1), (Fields{1, 0, -1}));
  EXPECT_EQ(fault({1, 3, 0, 3, 9}, 0), (Fields{3, 3, 1}));
  EXPECT_EQ(fault({1, 5, 1, 0, 2}, 0), (Fields{1, 5, -1}));
}

TYPED_TEST(PermutationLarge, OnlyAScatteredOneIsPartitioned) {
  NEEDS_THE_TUNED_TIER();
  const int64_t direct = 2 * sizeof(TypeParam);
  const int64_t n = detail::device_traits(Exec()).cache_bytes / (on_gpu ? 1 : 4) / sizeof(TypeParam) + 5;
  const auto shuffled = Draw(4).permutation<TypeParam>(n, 1);
  std::vector<TypeParam> reversed(n);
  std::vector<TypeParam> interleaved(n);
  for (int64_t i = 0; i < n; ++i) {
    reversed[i] = static_cast<TypeParam>(n - 1 - i);
    interleaved[i] = static_cast<TypeParam>(i % 2 == 0 ? i / 2 : (n + i) / 2);
  }
  for (const Method& method : methods()) {
    if (!method.tuned()) continue;
    EXPECT_GT(check_inverse(shuffled, 1, method), direct);
    EXPECT_EQ(check_inverse(reversed, 0, method), direct);
    EXPECT_EQ(check_inverse(interleaved, 0, method), direct);
  }
}

TEST(PermutationRules, AWorkspaceTakesAtMost16BytesAnEntry) {
  for (const Method& method : methods()) {
    for (int64_t n = 1; n < int64_t{1} << 33; n += n / 2 + 1)
      EXPECT_LE(PermutationWorkspace::bytes_for(n, method), 16 * n);
  }
}

TEST(PermutationRules, BeforeAnyCallAWorkspaceReportsADirectScatter) {
  const int64_t n = 5000;
  const auto p = upload(Draw(1).permutation<int32_t>(n, 0));
  const Vector<int32_t> q("q", n);
  // Each workspace is likely to get the memory in which the one before chose to partition.
  for (int trial = 0; trial < 3; ++trial) {
    const PermutationWorkspace workspace(n, methods().back());
    EXPECT_EQ(workspace.moved_bytes(Exec(), n, 4), 8 * n);
    inverse_permutation(Exec(), p, q, workspace);
    EXPECT_EQ(workspace.moved_bytes(Exec(), n, 4) > 8 * n, has_tuned);
  }
}

// A repeated value races by design, so racecheck has to leave this suite out.
TEST(PermutationRaces, ARepeatedValueWritesNothingOutsideQ) {
  const int64_t n = 20000;
  auto p = Draw(1).permutation<int32_t>(n, 0);
  for (int64_t i = 0; i < n; i += 3) p[i] = n - 1;
  for (const Method& method : methods()) {
    const auto q = upload(std::vector<int32_t>(2 * n, -7));
    const PermutationWorkspace workspace(n, method);
    const auto device_p = upload(p);
    inverse_permutation(Exec(), n, device_p, q, 0, workspace);
    EXPECT_EQ(download(from(q, n)), std::vector<int32_t>(n, -7));
  }
}

TEST(PermutationRules, RefusalsGiveTheValuesFound) {
  const Vector<int32_t> p("p", 8);
  const Vector<int32_t> q("q", 8);
  const PermutationWorkspace workspace(4);
  EXPECT_TRUE(refused<InvalidSize>([&] { inverse_permutation(Exec(), -2, p, q, 0, workspace); }, "n is -2"));
  EXPECT_TRUE(refused<InvalidSize>([&] { inverse_permutation(Exec(), int64_t{1} << 31, p, q, 1, workspace); },
                                   "32-bit"));
  EXPECT_TRUE(
      refused<InvalidValue>([&] { inverse_permutation(Exec(), 0, p, q, 2, workspace); }, "base is 2"));
  EXPECT_TRUE(
      refused<InvalidValue>([&] { inverse_permutation(Exec(), 4, p, from(p, 3), 0, workspace); }, "overlap"));
  EXPECT_TRUE(
      refused<InvalidSize>([&] { inverse_permutation(Exec(), 8, p, q, 0, workspace); }, "made for 4"));
}

}  // namespace
}  // namespace minimove::test
