#include "common/functions/exchange.hpp"

namespace minimove::driver {

Keys ExchangeParameters::keys() {
  using slot::Count;
  static const Names schedules{"all", "node", "spread"};
  return {{"n", Count{&n}},
          {"incx", Count{&incx, 1}},
          {"incy", Count{&incy, 1}},
          {"pairs", slot::Choice(&which, schedules)}};
}

void ExchangeParameters::complete(Case& c) {
  require_count("n", n, 1);
  require_addressable(
      "n", static_cast<double>(n) * static_cast<double>(std::max(incx, incy)) * size_of(c.precision));
  if (c.weight > 0)
    throw KeyError("weight", "an exchange has no ceiling, so it cannot be scored; give it a 'floor' instead");
}

Work ExchangeParameters::work(const Case& c, const MatrixShape&) const {
  const double size = size_of(c.precision);
  const auto count = static_cast<double>(n);
  const double vectors = size * count * (static_cast<double>(incx) + static_cast<double>(incy));
  Work work;
  work.bytes = work.least_bytes = 2 * count * size;
  work.working_set = touched_bytes(count, size, incx) + touched_bytes(count, size, incy);
  work.device_bytes = vectors + work.bytes;
  work.host_bytes = vectors + work.bytes;
  return work;
}

}  // namespace minimove::driver
