#pragma once

#include "common/model/result.hpp"
#include "common/model/system.hpp"

namespace minimove::driver {

/// What follows from the samples. docs/method.md defines each.
struct Figures {
  Statistics seconds;
  double bytes = 0, least_bytes = 0, rate = 0, flops = 0, gflops = 0;
  double share = 0, working_set = 0, cache_multiple = 0;
  bool fits_in_cache = false, beyond_hardware = false;
  double plan_over_csr = 0, plan_products = 0;
};

struct Record : Observed {
  bool present = false;  ///< False for a case that the rank did not finish.
  size_t index = 0, rank = 0;
  Figures figures;

  bool is(State wanted) const { return present && state == wanted; }
  bool timed() const { return ran() && !samples.seconds.empty(); }

  /// In GB/s, both directions together.
  double rate_of(const LinkTime& link) const { return 1e-9 * figures.bytes / link.median; }

  /// The rate, or that at the end of a soak if it is lower.
  double sustained() const;
};

Record record_of(const Observed& observed, const Case& resolved, size_t index, size_t rank,
                 const System& system);

/// The measured rate that bounds a function, in GB/s; 0 if it was not measured.
double ceiling_for(const Function& function, const System& system);

}  // namespace minimove::driver
