#include "common/model/payback.hpp"

#include <cmath>
#include "common/model/settings.hpp"

namespace minimove::driver {

Payback payback_of(const Run& run, const Record& record) {
  Payback payback{Contender::baseline, record.seconds_without_plan};
  const auto [first, end] = variants_around(run.cases, record.index);
  for (size_t index = first; index < end; ++index) {
    const Record& other = run.record(index, record.rank);
    if (!is_peer(run.cases[index].variant) || !other.timed()) continue;
    if (!is_peer(payback.against) || other.figures.seconds.median < payback.seconds)
      payback = {run.cases[index].variant, other.figures.seconds.median};
  }
  if (const double saved = payback.seconds - record.figures.seconds.median; saved > 0)
    payback.products = std::ceil(record.plan_seconds / saved);
  return payback;
}

}  // namespace minimove::driver
