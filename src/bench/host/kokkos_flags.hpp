// Kokkos's flags and variables, before Kokkos sees them.
#pragma once

#include "common/support/text.hpp"

namespace minimove::driver {

/// Kokkos aborts or crashes on a bad number. Throws InputError, naming the flag or the variable.
void check_kokkos_settings(const Names& flags);

/// Those that do not pick a GPU, in sorted order.
Names without_device_choice(Names flags);

}  // namespace minimove::driver
