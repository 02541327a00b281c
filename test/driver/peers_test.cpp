#include "driver/kernels/peers.hpp"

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

}  // namespace
}  // namespace minimove::driver::test
