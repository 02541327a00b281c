// Launch parameters: every value that a tuning may hold, and the tunings that are refused.
#include "minimove/core/tuned/blocks.hpp"
#include "sparse_support.hpp"

namespace minimove::test {
namespace {

/// check(method) for each value of each parameter whose name starts so, on a device with tiny caches.
template <class Check>
void for_each_candidate(const std::string& prefix, const Check& check) {
  int candidates = 0;
  for (const Method& small : methods()) {
    if (!small.device) continue;
    for (const Tunable& tunable : tunables(small)) {
      if (tunable.name.rfind(prefix, 0) != 0) continue;
      for (const double value : tunable.values) {
        SCOPED_TRACE(testing::Message()
                     << tunable.name << " = " << value << ", variant " << int(small.variant()));
        check(with_parameters(small, {{tunable.name, value}}));
        ++candidates;
      }
    }
  }
  EXPECT_GT(candidates, 1);
}

TEST(Tuning, EveryCandidateBelongsToAKernelThatIsTriedHere) {
  for (const Method& method : methods()) {
    for (const Tunable& tunable : tunables(method)) {
      const std::set<std::string> kernels{"swap", "transfer", "inversion", "product"};
      EXPECT_EQ(kernels.count(tunable.name.substr(0, tunable.name.find('.'))), 1U) << tunable.name;
    }
  }
}

TEST(Tuning, EveryCandidateSwaps) {
  NEEDS_THE_TUNED_TIER();
  const auto x = Draw(1).bits<double>(4501), y = Draw(2).bits<double>(4501);
  for_each_candidate("swap", [&](const Method& method) {
    const auto a = upload(x), b = upload(y);
    minimove::swap(Exec(), 4501, a, 1, b, 1, method);
    minimove::swap(Exec(), 2251, a, 2, b, 2, method);
    auto expected_a = x, expected_b = y;
    for (size_t i = 1; i < x.size(); i += 2) std::swap(expected_a[i], expected_b[i]);
    EXPECT_TRUE(same_bits(download(a), expected_a));
    EXPECT_TRUE(same_bits(download(b), expected_b));
  });
}

TEST(Tuning, EveryCandidateTransfers) {
  NEEDS_THE_TUNED_TIER();
  constexpr int64_t rows = 600, leading = 610, cols = 8;
  const auto data = Draw(1).bits<double>(leading * cols);
  const Span<const double, Kokkos::HostSpace> source(data.data(), data.size());
  std::vector<double> expected(data.size());
  for (size_t i = 0; i < data.size(); ++i) expected[i] = i % leading < rows ? data[i] : 0;
  for_each_candidate("transfer", [&](const Method& method) {
    const TransferWorkspace workspace(method);
    const Vector<double> device("device", data.size());
    const Kokkos::View<double*, PinnedSpace> back("back", data.size());
    set_vector(Exec(), leading * cols, 8, source, 1, device, 1, workspace);
    get_matrix(Exec(), rows, cols, 8, device, leading, back, leading, workspace);
    EXPECT_TRUE(same_bits(std::vector<double>(back.data(), back.data() + data.size()), expected));
  });
}

TEST(Tuning, AGpuThatSharesTheHostsMemoryCopiesPageableMemoryByAKernel) {
  NEEDS_THE_TUNED_TIER();
  Method method = methods().back();
  if (on_gpu && !method.device->addresses_pageable) GTEST_SKIP() << "this GPU cannot address pageable memory";
  method.device->shares_host_memory = method.device->addresses_pageable = true;
  static std::set<std::string> labels;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* label, uint32_t, uint64_t*) { labels.insert(label); });
  const auto data = Draw(1).bits<double>(1 << 17);
  const Vector<double> device("device", data.size());
  labels.clear();
  set_vector(Exec(), 1 << 17, 8, Span<const double, Kokkos::HostSpace>(data.data(), data.size()), 1, device,
             1, TransferWorkspace(method));
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  EXPECT_EQ(labels, std::set<std::string>{"minimove::transfer::scatter"});
  EXPECT_TRUE(same_bits(download(device), data));
}

TEST(Tuning, EachDieGetsRunsOfConsecutiveBlocks) {
  std::vector<uint32_t> order(15);
  for (uint32_t block = 0; block < 15; ++block) order[block] = detail::DieOrder(15, 3, 2)(block);
  EXPECT_EQ(order, (std::vector<uint32_t>{0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11, 12, 13, 14}));
}

TEST(Tuning, EveryCandidateInverts) {
  NEEDS_THE_TUNED_TIER();
  constexpr int32_t n = 16500;
  const auto p = Draw(1).permutation<int32_t>(n, 0);
  std::vector<int32_t> expected(n);
  for (int32_t i = 0; i < n; ++i) expected[p[i]] = i;
  const auto device_p = upload(p);
  for_each_candidate("inversion", [&](const Method& given) {
    // Once as it chooses, and once too small to be partitioned.
    for (const double share : {given.thresholds.partition_share, 4.0}) {
      Method method = given;
      method.thresholds.partition_share = share;
      const Vector<int32_t> q("q", n);
      inverse_permutation(Exec(), device_p, q, PermutationWorkspace(n, method));
      EXPECT_EQ(download(q), expected);
    }
  });
}

TEST(Tuning, EveryCandidateMultiplies) {
  NEEDS_THE_TUNED_TIER();
  const auto ragged = scattered<double>(
      300, 9000, 1, [](int64_t row, Draw& d) { return row == 7 ? 2100 : d.between(0, 16); });
  for (const auto& [prefix, matrix] :
       {std::pair("product", ragged), std::pair("product.diagonals", stencil<double>(64, 9))}) {
    const TestMatrix<double>& a = matrix;
    const auto x = Draw(1).numbers<double>(a.cols);
    const auto device_x = upload(x);
    const auto hyb = a.to_hyb();
    for_each_candidate(prefix, [&](const Method& method) {
      const auto y = upload(not_numbers<double>(a.rows));
      multiply<double>(method, Operation::none, 1, hyb, device_x, 0, y);
      EXPECT_TRUE(equal(y, a.times(Operation::none, 1, x, 0, std::vector<double>(a.rows))));
    });
  }
}

TEST(Tuning, EveryRowOfTheTableIsATuning) {
  NEEDS_THE_TUNED_TIER();
  for (const Method& method : methods()) {
    EXPECT_FALSE(table_rows(method).empty());
    for (const auto& [name, row] : table_rows(method))
      EXPECT_EQ(tuning_of(Exec(), with_parameters(method, row)).parameters, row) << name;
  }
}

TEST(Tuning, ReachesTheMethodOnlyOnItsOwnDeviceAndBuild) {
  NEEDS_THE_TUNED_TIER();
  Tuning tuning = tuning_of(Exec());
  tuning.parameters = {{"product.task_rows", 256}, {"product.panel_share", 0.0625}};
  const Method method = tuned_method(Exec(), tuning);
  EXPECT_EQ(method.shapes.task_rows, 256);
  EXPECT_EQ(method.thresholds.panel_share, 0.0625);
  const auto refuses = [&](const Tuning& wrong, const std::string& text) {
    return refused<InvalidValue>([&] { tuned_method(Exec(), wrong); }, text);
  };
  EXPECT_TRUE(refuses({"Abacus", tuning.build, {}}, "device 'Abacus', but this is '" + tuning.device));
  EXPECT_TRUE(refuses({tuning.device, "older", {}}, "build 'older', but this is '" + tuning.build));
  EXPECT_TRUE(refuses({tuning.device, tuning.build, {{"speed", 11}}}, "no parameter 'speed'"));
  EXPECT_TRUE(refuses({tuning.device, tuning.build, {{"product.task_rows", 7}}}, "is 7, but must be one of"));
}

}  // namespace
}  // namespace minimove::test
