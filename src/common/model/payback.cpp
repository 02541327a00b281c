#include "common/model/payback.hpp"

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
  payback.products = products_to_pay(record, payback.seconds);
  return payback;
}

}  // namespace minimove::driver
