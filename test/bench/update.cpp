// What new values for a plan cost, in products of that plan.
// Usage: minimove_update [ROWS]
#include "bench/device/device.hpp"
#include "bench/device/timer.hpp"
#include "bench/problem/matrices.hpp"
#include "common/support/numbers.hpp"
#include "minimove/hyb/hybmv.hpp"
#include "upload.hpp"

namespace minimove::driver {
namespace {

double median_seconds(const Call& call) {
  return statistics_of(take_samples({}, [&](int64_t calls) { return time_calls(call, calls); }).seconds)
      .median;
}

template <class T>
void measure(const std::string& name, const Csr& csr, Operation op) {
  const Vector<T> values("values", csr.nnz()), x("x", csr.cols), y("y", csr.rows);
  Kokkos::deep_copy(values, T(1));
  Kokkos::deep_copy(x, T(1));
  HybPlan<T> plan(device::queue().exec(), op, csr.rows, csr.cols, Descriptor{}, values,
                  on_device(csr.row_ptr), on_device(csr.col), Values::changing);
  const double product = median_seconds([&](const Queue& queue) { hybmv(queue, 1, plan, x, 0, y); });
  const double update = median_seconds([&](const Queue& queue) { plan.update_values(queue, values); });
  fmt::print("{:<28} {:>5} {:>2} {:>10} {:>10} {:8.2f}\n", name, sizeof(T), op == Operation::none ? "N" : "T",
             seconds_text(product), seconds_text(update), update / product);
}

void measure_all(int64_t rows) {
  MatrixSpec stencil7{MatrixKind::stencil7}, stencil27{MatrixKind::stencil27}, uniform{MatrixKind::uniform},
      band{MatrixKind::band}, graph{MatrixKind::rmat};
  stencil7.grid = stencil27.grid = std::lround(std::cbrt(rows));
  uniform.rows = uniform.cols = band.rows = rows;
  band.dense_rows = 16;
  graph.scale = std::lround(std::log2(rows));
  fmt::print("{:<28} {:>5} {:>2} {:>10} {:>10} {:>8}\n", "matrix", "bytes", "op", "product", "update",
             "products");
  for (const MatrixSpec& spec : {stencil7, stencil27, uniform, band, graph}) {
    const Csr csr = generate_matrix(spec, 1);
    for (const Operation op : {Operation::none, Operation::transpose}) {
      measure<float>(describe(spec), csr, op);
      measure<double>(describe(spec), csr, op);
    }
  }
}

}  // namespace
}  // namespace minimove::driver

int main(int argc, char** argv) try {
  using namespace minimove::driver;
  const int64_t rows = argc > 1 ? parse_integer(argv[1]) : 1 << 22;
  if (rows < 16 || rows > 1 << 26) throw InputError("ROWS must be from 16 to 2^26");
  const device::Session session({});
  measure_all(rows);
} catch (const std::exception& error) {
  fmt::print(stderr, "minimove_update: {}\n", error.what());
  return minimove::driver::exit_cannot_run;
}
