#include "bench/device/arithmetic.hpp"

#include <cstring>

#include "bench/device/device.hpp"
#include "minimove/core/launch.hpp"

namespace minimove::driver {
namespace {

/// Read from memory, so that no compiler knows them.
struct ArithmeticTrial {
  float tiny, half, huge, one, five, nan;
  float subnormal, absorbed, third, nan_seen;
};

void try_arithmetic(ArithmeticTrial* t) {
  detail::for_each(
      device::queue().exec(), "minimove::driver::arithmetic", 1, KOKKOS_LAMBDA(int64_t) {
        const float huge = t->huge;
        const float nan = t->nan;
        t->subnormal = t->tiny * t->half;
        t->absorbed = (t->one + huge) - huge;
        t->third = t->five / 3;
        t->nan_seen = nan != nan ? 1 : 0;  // NOLINT(misc-redundant-expression)
      });
}

/// The host's own arithmetic may be as loose, so it compares only bits.
uint32_t bits_of_float(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace

Names loose_arithmetic() {
  ArithmeticTrial trial{0x1p-126F, 0.5F, 0x1p100F, 1, 5};
  constexpr uint32_t quiet_nan = 0x7FC00000;
  std::memcpy(&trial.nan, &quiet_nan, sizeof quiet_nan);
  const auto memory = device::allocate(device::Space::device, "arithmetic", sizeof trial);
  device::upload(memory.get(), &trial, sizeof trial);
  try_arithmetic(reinterpret_cast<ArithmeticTrial*>(memory.get()));
  device::download(&trial, memory.get(), sizeof trial);
  Names found;
#ifdef __FAST_MATH__
  found.emplace_back("fast math is on");
#endif
  if (bits_of_float(trial.subnormal) == 0) found.emplace_back("subnormal numbers become 0");
  if (bits_of_float(trial.absorbed) != 0) found.emplace_back("sums are reordered");
  if (bits_of_float(trial.third) != 0x3FD55555) found.emplace_back("division is approximate");
  if (bits_of_float(trial.nan_seen) == 0) found.emplace_back("NaNs go unseen");
  return found;
}

}  // namespace minimove::driver
