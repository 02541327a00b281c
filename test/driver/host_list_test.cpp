#include "common/deck/host_list.hpp"

#include "support.hpp"

namespace minimove::driver::test {
namespace {

Names hosts_in(const std::string& text) { return read_host_list(Scratch().write("hosts", text)); }

TEST(HostList, TakesTheFormsThatSchedulersAndPeopleWrite) {
  EXPECT_EQ(hosts_in("\xEF\xBB\xBF# rack 1\r\na slots=4\r\n\r\nb:2,\tA\r\nn[08-10,3].x"),
            (Names{"a", "b", "n08.x", "n09.x", "n10.x", "n3.x"}));
  EXPECT_EQ(hosts_in("NodeName=r[1-2]n[1-2] CPUs=8\n"), (Names{"r1n1", "r1n2", "r2n1", "r2n2"}));
}

TEST(HostList, RefusesWhatIsNoHostAtItsLine) {
  EXPECT_TRUE(fails_with([] { hosts_in("a\nn[9-1]\n"); }, "hosts:2: '9-1' is not a range"));
  EXPECT_TRUE(fails_with([] { hosts_in("n[1-4\n"); }, "hosts:1: 'n[1-4' is not a host name"));
  EXPECT_TRUE(fails_with([] { hosts_in("n[1-9999][1-9999]\n"); }, "limit"));
  EXPECT_TRUE(fails_with([] { hosts_in("# none\n"); }, "names no host"));
}

}  // namespace
}  // namespace minimove::driver::test
