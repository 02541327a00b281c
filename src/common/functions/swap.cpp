#include "common/functions/swap.hpp"

namespace minimove::driver {
namespace {

double span_of_one(int64_t n, int64_t increment) {
  return 1 + static_cast<double>(n - 1) * std::abs(static_cast<double>(increment));
}

void complete_operand(const Case& c, const SwapParameters& p, const char* increment_key, int64_t increment,
                      const char* stride_key, int64_t& stride) {
  if (increment == 0 && p.n != 0 && p.n != 1 && !c.check_status) {
    throw KeyError(increment_key,
                   fmt::format("'{}' is 0, which would swap every element with the same one", increment_key));
  }
  if (!p.swaps_data()) return;
  const double span = span_of_one(p.n, increment);
  require_addressable("n", span * size_of(c.precision));
  if (p.batching == Batching::strided) {
    if (stride == unset) stride = p.n * std::max<int64_t>(1, std::abs(increment));
    const bool apart = static_cast<double>(stride) >= span;
    const bool interleaved = stride > 0 && stride <= std::abs(increment) / p.batch_count;
    if (p.batch_count > 1 && !apart && !interleaved) {
      throw KeyError(stride_key,
                     fmt::format("'{}' is {}, but a vector spans {:.0f} elements, so the batch would overlap",
                                 stride_key, stride, span));
    }
  }
  require_addressable("batch_count", p.extent(increment, stride) * size_of(c.precision));
}

}  // namespace

Keys SwapParameters::keys() {
  using slot::Count;
  Keys all{{"n", Count{&n}}, {"incx", Count{&incx}}, {"incy", Count{&incy}}};
  if (batching == Batching::strided)
    all.insert(all.end(), {{"stride_x", Count{&stride_x}}, {"stride_y", Count{&stride_y}}});
  if (batching != Batching::none) all.push_back({"batch_count", Count{&batch_count}});
  return all;
}

void SwapParameters::complete(Case& c) {
  const int64_t least = c.check_status ? unset + 1 : 0;
  require_n(c, n, least);
  require_count("batch_count", batch_count, least);
  complete_operand(c, *this, "incx", incx, "stride_x", stride_x);
  complete_operand(c, *this, "incy", incy, "stride_y", stride_y);
}

double SwapParameters::step(int64_t increment, int64_t stride) const {
  if (batch_count <= 1) return 0;
  return batching == Batching::strided ? static_cast<double>(stride) : span_of_one(n, increment) + 3;
}

double SwapParameters::extent(int64_t increment, int64_t stride) const {
  return span_of_one(n, increment) + static_cast<double>(batch_count - 1) * step(increment, stride);
}

double SwapParameters::touched(Precision precision, double sector) const {
  const double count = static_cast<double>(n) * static_cast<double>(batch_count);
  return touched_bytes(count, size_of(precision), incx, sector) +
         touched_bytes(count, size_of(precision), incy, sector);
}

Work SwapParameters::work(const Case& c, const MatrixShape&) const {
  Work work;
  if (!swaps_data()) return work;
  const double size = size_of(c.precision);
  work.bytes = 4 * static_cast<double>(n) * static_cast<double>(batch_count) * size;
  work.working_set = touched(c.precision, 32);
  work.device_bytes = size * (extent(incx, stride_x) + extent(incy, stride_y));
  work.host_bytes = c.verify ? work.device_bytes : 0;
  // The vectors of a batch may share their sectors.
  work.least_bytes = batch_count > 1 ? work.bytes : 2 * work.working_set;
  return work;
}

}  // namespace minimove::driver
