#include "common/model/record.hpp"

#include <algorithm>
#include <cmath>

namespace minimove::driver {
namespace {

bool is_bound_by_memory(const Function& function, const System& system) {
  return !system.device.gpu || function.ceiling == Ceiling::device;
}

/// The memory's peak where it is known. Otherwise a margin over what was measured: twice a copy, which other
/// patterns can beat, or half as much again as the best of them.
double hardware_limit(const Function& function, const System& system) {
  const double peak = system.device.peak_gbytes_per_s;
  if (function.ceiling == Ceiling::device && peak > 0) return peak;
  if (!is_bound_by_memory(function, system)) return 2 * ceiling_for(function, system);
  return std::max(2 * system.ceilings.copy, 1.5 * system.ceilings.best());
}

Figures timing_of(const Observed& observed, const Case& c, const System& system) {
  const Work work = c.work(observed.shape);
  const double ceiling = ceiling_for(*c.function, system);
  const auto cache = static_cast<double>(system.device.cache_bytes);
  Figures f;
  f.seconds = statistics_of(observed.samples.seconds);
  const double per_second = 1e-9 / f.seconds.median;
  f.bytes = work.bytes;
  f.rate = work.bytes * per_second;
  f.flops = work.flops;
  f.gflops = work.flops * per_second;
  f.share = ceiling > 0 ? observed.moved_bytes * per_second / ceiling : 0;
  f.working_set = work.working_set;
  f.cache_multiple = cache > 0 ? work.working_set / cache : 0;
  f.fits_in_cache = work.working_set <= cache;
  // A CPU has no link: what would cross one is read and written, and its ceiling counts both.
  const bool host_copy = !system.device.gpu && c.function->is_transfer();
  const double least = f.least_bytes = (host_copy ? 2 : 1) * work.least_bytes;
  // The cache may spare its own size, or more where each byte is both read and written.
  const double uncached = least - cache * std::max(1.0, least / std::max(1.0, work.working_set));
  f.beyond_hardware = ceiling > 0 && uncached * per_second > hardware_limit(*c.function, system);
  return f;
}

void add_plan(Record& record, const Case& c) {
  Figures& f = record.figures;
  f.plan_over_csr = static_cast<double>(record.plan_bytes) / c.work(record.shape).csr_bytes;
  if (record.timed()) f.plan_products = record.plan_seconds / f.seconds.median;
}

}  // namespace

double Record::sustained() const {
  const double late = soak.last_quarter();
  return late > figures.seconds.median ? figures.rate * (figures.seconds.median / late) : figures.rate;
}

Record record_of(const Observed& observed, const Case& resolved, size_t index, size_t rank,
                 const System& system) {
  Record record{observed, true, index, rank};
  if (record.state == State::passed && !resolved.verify) record.state = State::unverified;
  if (record.ran()) {
    if (!resolved.verify) record.reason = "verification is off";
    if (record.state == State::passed) record.reason.clear();
  } else {
    record.samples = {};
    record.plan_bytes = 0;
    record.candidates.clear();
    record.soak = {};
    record.links.clear();
    record.share.reset();
  }
  if (record.timed()) record.figures = timing_of(record, resolved, system);
  if (record.plan_bytes > 0) add_plan(record, resolved);
  return record;
}

double ceiling_for(const Function& function, const System& system) {
  const Ceilings& measured = system.ceilings;
  if (function.ceiling == Ceiling::none) return 0;
  if (is_bound_by_memory(function, system)) return measured.best();
  if (function.ceiling == Ceiling::duplex) return measured.to_device + measured.to_host;
  if (function.ceiling == Ceiling::both_ways) return 2 / (1 / measured.to_device + 1 / measured.to_host);
  return function.ceiling == Ceiling::to_device ? measured.to_device : measured.to_host;
}

}  // namespace minimove::driver
