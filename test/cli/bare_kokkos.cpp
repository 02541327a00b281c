#include "bare_kokkos.hpp"

#include <Kokkos_Core.hpp>

void bare_fence() { Kokkos::fence(); }

void bare_allocation() { Kokkos::kokkos_free(Kokkos::kokkos_malloc(64)); }
