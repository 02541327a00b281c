// The topologies are made up and given to hwloc as a user would, through its variables.
#include "bench/host/placement.hpp"

#include "support.hpp"

namespace minimove::driver::test {
namespace {

Cpus run_of(int first, int count) {
  Cpus cpus;
  for (int cpu = first; cpu < first + count; ++cpu) cpus.set(cpu);
  return cpus;
}

/// `count` ranks, each on `width` CPUs, the first of which are `step` apart.
std::vector<Cpus> ranks_on(int count, int first, int step, int width) {
  std::vector<Cpus> ranks(count);
  for (int rank = 0; rank < count; ++rank) ranks[rank] = run_of(first + rank * step, width);
  return ranks;
}

using Gpus = std::vector<size_t>;

Gpus plan(const Topology& topology, const Names& gpus, const std::vector<Cpus>& ranks) {
  Gpus chosen(ranks.size());
  for (size_t rank = 0; rank < ranks.size(); ++rank) chosen[rank] = nearest_gpu(topology, gpus, ranks, rank);
  return chosen;
}

Topology read_with(const char* variable, const std::string& value) {
  setenv(variable, value.c_str(), 1);
  Topology topology = read_topology();
  unsetenv(variable);
  return topology;
}

/// A node of 64 cores in four NUMA domains. Core c has the hardware threads c and c + 64.
struct Node {
  int sockets;
  std::vector<std::vector<int>> buses;  ///< Of the GPUs in each domain.
  std::vector<int> unplaced_buses;
  Cpus allowed = run_of(0, 128);

  static Cpus cores(int first, int count) { return run_of(first, count) | run_of(first + 64, count); }

  static std::string mask(const Cpus& cpus) {
    Names words;
    for (int word = 3; word >= 0; --word)
      words.push_back(fmt::format("0x{:08x}", (cpus >> 32 * word & run_of(0, 32)).to_ulong()));
    return join(words, ",");
  }

  static std::string object(const char* type, int index, const Cpus& cpus, const Cpus& domains,
                            const std::string& inside = "", const std::string& more = "") {
    return fmt::format(
        "<object type=\"{}\" os_index=\"{}\" cpuset=\"{}\" complete_cpuset=\"{}\" nodeset=\"{}\" "
        "complete_nodeset=\"{}\"{}>\n{}</object>\n",
        type, index, mask(cpus), mask(cpus), mask(domains), mask(domains), more, inside);
  }

  static std::string gpus_on(const std::vector<int>& gpu_buses) {
    std::string text;
    for (const int bus : gpu_buses)
      text += fmt::format(
          "<object type=\"PCIDev\" pci_busid=\"0000:{:02x}:00.0\" pci_type=\"0380 [1002:7408] [1002:0b0c] "
          "00\"/>\n",
          bus);
    return text;
  }

  std::string domain(int number) const {
    const Cpus own = run_of(number, 1);
    std::string inside = object("NUMANode", number, cores(16 * number, 16), own);
    for (int core = 16 * number; core < 16 * number + 16; ++core) {
      inside += object(
          "Core", core, cores(core, 1), own,
          object("PU", core, run_of(core, 1), own) + object("PU", core + 64, run_of(core + 64, 1), own));
    }
    return object("Group", number, cores(16 * number, 16), own, inside + gpus_on(buses[number]));
  }

  Topology read() const {
    std::string packages;
    for (int socket = 0, each = 4 / sockets; socket < sockets; ++socket) {
      std::string inside;
      for (int number = socket * each; number < (socket + 1) * each; ++number) inside += domain(number);
      packages += object("Package", socket, cores(16 * each * socket, 16 * each), run_of(socket * each, each),
                         inside);
    }
    const Scratch scratch;
    return read_with(
        "HWLOC_XMLFILE",
        scratch.write(
            "node.xml",
            fmt::format(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n{}</topology>\n",
                object(
                    "Machine", 0, cores(0, 64), run_of(0, 4), packages + gpus_on(unplaced_buses),
                    fmt::format(" allowed_cpuset=\"{}\" allowed_nodeset=\"0x0000000f\"", mask(allowed))))));
  }
};

/// As the Oak Ridge Leadership Computing Facility's guide describes a Frontier node: domains 0 to 3 own the
/// GPUs {4, 5}, {2, 3}, {6, 7} and {0, 1}.
Node frontier() { return {1, {{0xd1, 0xd6}, {0xc9, 0xce}, {0xd9, 0xde}, {0xc1, 0xc6}}}; }

Names dies() {
  Names addresses;
  for (const int bus : {0xc1, 0xc6, 0xc9, 0xce, 0xd1, 0xd6, 0xd9, 0xde})
    addresses.push_back(fmt::format("0000:{:02X}:00.0", bus));
  return addresses;
}

class Placement : public testing::Test {
  void SetUp() override {
#ifndef MINIMOVE_HAVE_HWLOC
    GTEST_SKIP() << "built without hwloc";
#endif
  }
};

TEST_F(Placement, OnFrontierEachRankTakesTheDieNextToIt) {
  const Topology topology = frontier().read();
  const std::vector<Cpus> ranks = ranks_on(8, 1, 8, 7);
  const Gpus chosen = plan(topology, dies(), ranks);
  EXPECT_EQ(chosen, (Gpus{4, 5, 2, 3, 6, 7, 0, 1}));
  int far_by_local_rank = 0;
  for (int rank = 0; rank < 8; ++rank) {
    EXPECT_EQ(likely_gpu(topology, dies(), ranks[rank], rank), chosen[rank]);
    EXPECT_EQ(is_far(topology, dies()[chosen[rank]], ranks[rank]), false);
    EXPECT_EQ(topology.domains_of(topology.cpus_next_to(dies()[chosen[rank]])), std::vector<int>{rank / 2});
    far_by_local_rank += is_far(topology, dies()[rank], ranks[rank]) == true ? 1 : 0;
  }
  EXPECT_EQ(far_by_local_rank, 6);
}

TEST_F(Placement, OtherBindingsStillGetNearDiesEvenly) {
  const Topology topology = frontier().read();
  EXPECT_EQ(plan(topology, dies(), ranks_on(4, 0, 16, 16)), (Gpus{4, 2, 6, 0}));
  EXPECT_EQ(plan(topology, dies(), ranks_on(8, 120, -8, 1)), (Gpus{0, 1, 6, 7, 2, 3, 4, 5}));
  EXPECT_EQ(plan(topology, dies(), ranks_on(16, 0, 4, 4)),
            (Gpus{4, 5, 4, 5, 2, 3, 2, 3, 6, 7, 6, 7, 0, 1, 0, 1}));
  EXPECT_EQ(plan(topology, dies(), ranks_on(8, 0, 0, 128)), (Gpus{0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(Placement, RanksCrowdedIntoOneDomainStillTestEveryDieAndAreFlagged) {
  Node node = frontier();
  node.allowed = run_of(0, 8);
  const Topology topology = node.read();
  EXPECT_EQ(plan(topology, dies(), ranks_on(8, 0, 1, 1)), (Gpus{4, 5, 0, 1, 2, 3, 6, 7}));
  EXPECT_EQ(is_far(topology, dies()[0], run_of(2, 1)), true);
}

TEST_F(Placement, TwoRanksThatSeeTheSameTwoDiesTakeOneEach) {
  const Gpus chosen = plan(frontier().read(), {dies()[6], dies()[7]}, ranks_on(8, 1, 8, 7));
  EXPECT_EQ((Gpus{chosen[4], chosen[5]}), (Gpus{0, 1}));
}

TEST_F(Placement, ADomainWithNoGpuTakesOneOfItsOwnSocket) {
  const Topology topology = Node{2, {{0xc1}, {}, {0xc6}, {}}}.read();
  EXPECT_EQ(plan(topology, {dies()[0], dies()[1]}, ranks_on(2, 48, -32, 16)), (Gpus{1, 0}));
}

TEST_F(Placement, APartitionLiesWhereItsGpuDoes) {
  EXPECT_EQ(frontier().read().cpus_next_to("0000:c9:00.5"), Node::cores(16, 16));
}

TEST_F(Placement, AGpuThatTheFirmwareDoesNotPlaceIsNeitherNearNorFar) {
  const Topology topology = Node{1, {{0xc6}, {}, {}, {}}, {0xc1}}.read();
  EXPECT_EQ(topology.slots.size(), 2U);
  EXPECT_EQ(is_far(topology, dies()[0], run_of(0, 1)), std::nullopt);
}

TEST_F(Placement, ASyntheticNodeHasDomainsButNoGpusSoRanksGoInTurn) {
  // Each socket has a second memory, with no CPUs of its own.
  const Topology topology = read_with("HWLOC_SYNTHETIC", "package:2 [numa] [numa] core:4 pu:2");
  EXPECT_EQ(topology.domains_of(run_of(9, 2)), std::vector<int>{2});
  EXPECT_EQ(topology.domains_of(run_of(7, 2)), (std::vector<int>{0, 2}));
  EXPECT_EQ(plan(topology, {dies()[0], dies()[1]}, ranks_on(4, 12, -4, 4)), (Gpus{0, 1, 0, 1}));
  EXPECT_EQ(is_far(topology, dies()[0], run_of(0, 1)), std::nullopt);
}

TEST(CpuList, RunsAreJoined) {
  EXPECT_EQ(host::cpu_list(run_of(0, 4) | run_of(8, 1) | run_of(1022, 2)), "0-3,8,1022-1023");
}

}  // namespace
}  // namespace minimove::driver::test
