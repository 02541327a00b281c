// The verdict on a distributed product whose jobs were merged, on simulated machines.
#include "judge/rules/matching.hpp"
#include "judge/runs/merge.hpp"
#include "simulated_links.hpp"
#include "simulated_machine.hpp"
#include "support.hpp"

namespace minimove::driver::test {
namespace {

/// With no time, every rank has skipped it.
driver::Run shared_product(const Names& hosts, double seconds) {
  driver::Run run =
      simulated_run(hosts, "function: hybmv, name: p, distributed: true, matrix: {kind: stencil5, grid: 9}");
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    Observed observed;
    if (seconds > 0) {
      observed.state = State::passed;
      observed.samples.seconds = {seconds};
      observed.shape = {81, 81, 369};
      observed.share = Share{hosts.size()};
    }
    run.put(record_of(observed, run.cases[0], 0, rank, run.systems[rank].value()));
  }
  return run;
}

driver::Run merged_products(std::vector<driver::Run> runs) {
  Merger merger;
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].started = fmt::format("2030-01-0{}T00:00:00Z", i + 1);
    merger.add(runs[i], {"part", std::to_string(i)});
  }
  return merger.finish();
}

TEST(SharedProduct, MarksASlowHostOnlyIfItRanAlone) {
  const auto job = [](const char* first, const char* second, double seconds) {
    return shared_product({first, second}, seconds);
  };
  EXPECT_EQ(failures(merged_products({job("a", "a", 1), job("b", "b", 2), job("c", "c", 1)})),
            Names{"slow b"});
  EXPECT_EQ(failures(merged_products({job("a", "b", 1), job("c", "d", 2), job("e", "f", 1)})), Names{"slow"});
}

TEST(SharedProduct, ASkippedOneIsTheSameCaseAfterAMerge) {
  const driver::Run machine = merged_products({shared_product({"a", "a"}, 0), shared_product({"b", "b"}, 0)});
  EXPECT_EQ(match_cases(shared_product({"c", "c"}, 0), machine).at(0), 0U);
  EXPECT_FALSE(match_cases(shared_product({"c", "c", "c"}, 0), machine).at(0));
}

TEST(SharedProduct, ARetestOnFewerRanksCannotMeetTheReferencesFloor) {
  const driver::Run whole = shared_product({"a", "b", "c", "d"}, 1);
  Contract contract;
  contract.reference = whole;
  contract.floors = {{Location("contract"), "p", std::nullopt, 0.9, true}};
  EXPECT_EQ(failures(whole, contract), Names());
  EXPECT_EQ(failures(merged_products({whole, shared_product({"a", "b"}, 1)}), contract),
            (Names{"untimed a", "untimed b"}));
}

}  // namespace
}  // namespace minimove::driver::test
