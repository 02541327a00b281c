#include "common/support/numbers.hpp"

#include <cmath>

#include "common/support/hash.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

TEST(Numbers, EverySpellingOfAnIntegerGivesItsValue) {
  const std::pair<const char*, int64_t> spellings[] = {{"1e6", 1000000},
                                                       {"1E+06", 1000000},
                                                       {"1_000", 1000},
                                                       {"2^20", 1 << 20},
                                                       {"2**10", 1024},
                                                       {"3 * 2^4", 48},
                                                       {"-2^3", -8},
                                                       {"+7", 7},
                                                       {"010", 10},
                                                       {"1.5e3", 1500},
                                                       {"1D3", 1000},
                                                       {"12.0", 12},
                                                       {" 5 ", 5},
                                                       {"0x1d", 29},
                                                       {"9007199254740993", 9007199254740993},
                                                       {"2^62", int64_t{1} << 62}};
  for (const auto& [text, value] : spellings) EXPECT_EQ(parse_integer(text), value) << text;
}

TEST(Numbers, WhatIsAmbiguousOrOutOfRangeIsRefusedWithItsCause) {
  const std::pair<const char*, const char*> refusals[] = {
      {"1,000", "comma"},        {"1.000", "thousands"}, {"1.5", "whole"},     {"2^63", "too large"},
      {"1e99999", "too large"},  {"nan", "whole"},       {"", "not a number"}, {"12abc", "not a number"},
      {"1 000", "not a number"}, {"_1", "not a number"}};
  for (const auto& refusal : refusals)
    EXPECT_TRUE(fails_with([&] { parse_integer(refusal.first); }, refusal.second)) << refusal.first;
  EXPECT_TRUE(fails_with([] { parse_real("0,5"); }, "comma"));
}

TEST(Numbers, AFractionMayHaveASlash) {
  EXPECT_EQ(parse_real("-3 / 4"), -0.75);
  EXPECT_EQ(parse_real("1/2*3"), 1.5);
  EXPECT_EQ(parse_real("1/2/4"), 0.125);
  EXPECT_EQ(parse_integer("2^10/2^3"), 128);
  EXPECT_TRUE(fails_with([] { parse_integer("10/4"); }, "whole"));
  EXPECT_TRUE(fails_with([] { parse_real("1/0"); }, "divides by 0"));
  for (const char* text : {"1 1/2", "1/", "/2", "5 GB/s"})
    EXPECT_TRUE(fails_with([&] { parse_real(text); }, "not a number")) << text;
}

TEST(Numbers, RealsReadBackExactly) {
  EXPECT_EQ(parse_real("1.25D-2"), 0.0125);
  EXPECT_EQ(parse_real("+.5"), 0.5);
  EXPECT_EQ(parse_real("-.Inf"), -INFINITY);
  EXPECT_TRUE(std::isnan(parse_real(".NaN")));
  for (const double value : {0.1, 1.0 / 3, 5e-324, 1.7976931348623157e308})
    EXPECT_EQ(parse_real(fmt::to_string(value)), value);
}

TEST(Text, TheNearestNameIsSuggested) {
  EXPECT_EQ(suggest("icnx", {"n", "incy", "incx"}), "did you mean 'incx'? Valid: n, incy, incx");
}

TEST(Text, TheHashIsSha256) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace minimove::driver::test
