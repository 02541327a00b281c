// How many times faster one product of several vectors is than as many products of contiguous ones.
// Usage: minimove_vectors FILE ENTRIES COUNT...
// The file's pattern is repeated to ENTRIES, and multiplied in double precision.
#include "bench/device/device.hpp"
#include "bench/device/timer.hpp"
#include "bench/problem/matrices.hpp"
#include "common/matrix/entries.hpp"
#include "common/support/numbers.hpp"
#include "minimove/hyb/hybmv.hpp"
#include "upload.hpp"

namespace minimove::driver {
namespace {

template <class Layout>
using Block = Kokkos::View<double**, Layout, DeviceSpace>;
using Left = Block<Kokkos::LayoutLeft>;
using Right = Block<Kokkos::LayoutRight>;

/// Small whole numbers, whose sums are the same in any order.
template <class Layout>
Block<Layout> some_numbers(int64_t rows, int64_t vectors) {
  Block<Layout> block("minimove::bench", rows, vectors);
  Kokkos::parallel_for(
      "minimove::bench::fill", rows, KOKKOS_LAMBDA(int64_t i) {
        for (int64_t v = 0; v < vectors; ++v) block(i, v) = static_cast<double>((i * 7 + v * 5) % 251 - 125);
      });
  return block;
}

template <class Layout>
void require_same(const Block<Layout>& y, const Left& expected) {
  int64_t wrong = 0;
  Kokkos::parallel_reduce(
      "minimove::bench::compare", y.extent(0),
      KOKKOS_LAMBDA(int64_t i, int64_t & count) {
        for (size_t v = 0; v < y.extent(1); ++v) count += y(i, v) != expected(i, v) ? 1 : 0;
      },
      wrong);
  if (wrong > 0) throw std::runtime_error(fmt::format("{} elements differ from single products", wrong));
}

void measure(const HybPlan<double>& plan, int64_t vectors) {
  const Left x = some_numbers<Kokkos::LayoutLeft>(plan.cols(), vectors), y("y", plan.rows(), vectors),
             singles("y", plan.rows(), vectors);
  const Right x_rows = some_numbers<Kokkos::LayoutRight>(plan.cols(), vectors),
              y_rows("y", plan.rows(), vectors);
  const auto clock_of = [](const Call& call) -> TimeCalls {
    return [call](int64_t calls) { return time_calls(call, calls); };
  };
  const auto one_by_one = [&](const Queue& queue) {
    for (int64_t v = 0; v < vectors; ++v)
      hybmv(queue, 1, plan, Kokkos::subview(x, Kokkos::ALL, v), 0, Kokkos::subview(singles, Kokkos::ALL, v));
  };
  const std::vector<Samples> taken = take_samples_in_turn(
      {5, 0, on_gpu ? 2 : 1},
      {clock_of(one_by_one), clock_of([&](const Queue& queue) { hybmv(queue, 1, plan, x_rows, 0, y_rows); }),
       clock_of([&](const Queue& queue) { hybmv(queue, 1, plan, x, 0, y); })},
      [](size_t, const auto& turn) {
        if (turn) turn();
      });
  require_same(y_rows, singles);
  require_same(y, singles);
  const auto median = [&](int i) { return statistics_of(taken[i].seconds).median; };
  fmt::print("{:>7} {:>10} {:8.2f} {:10.2f}\n", vectors, seconds_text(median(0)), median(0) / median(1),
             median(0) / median(2));
}

void measure_file(const std::string& path, int64_t entries, const std::vector<int64_t>& counts) {
  MatrixSpec spec;
  spec.file = path;
  spec.entries = entries;
  const Csr csr = repeated_pattern(spec, to_csr(read_entries(path)));
  const Vector<double> values(
      Kokkos::subview(some_numbers<Kokkos::LayoutLeft>(csr.nnz(), 1), Kokkos::ALL, 0));
  const HybPlan<double> plan(device::queue().exec(), Operation::none, csr.rows, csr.cols, Descriptor{},
                             values, on_device(csr.row_ptr), on_device(csr.col));
  fmt::print("{:>7} {:>10} {:>8} {:>10}\n", "vectors", "products", "by rows", "by columns");
  for (const int64_t vectors : counts) measure(plan, vectors);
}

int64_t count_from(const std::string& text, const char* name, int64_t most) {
  const int64_t count = parse_integer(text);
  if (count < 1 || count > most) throw InputError(fmt::format("{} must be from 1 to {}", name, most));
  return count;
}

}  // namespace
}  // namespace minimove::driver

int main(int argc, char** argv) try {
  using namespace minimove::driver;
  if (argc < 4) throw InputError("usage: minimove_vectors FILE ENTRIES COUNT...");
  const int64_t entries = count_from(argv[2], "ENTRIES", int64_t{1} << 31);
  std::vector<int64_t> counts;
  for (int i = 3; i < argc; ++i) counts.push_back(count_from(argv[i], "COUNT", 1024));
  const device::Session session({});
  measure_file(argv[1], entries, counts);
} catch (const std::exception& error) {
  fmt::print(stderr, "minimove_vectors: {}\n", error.what());
  return minimove::driver::exit_cannot_run;
}
