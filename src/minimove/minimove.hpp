// The whole library, but for the Kokkos Kernels bridge in hyb/from_kokkos_kernels.hpp.
#pragma once

#include "minimove/core/tuning.hpp"
#include "minimove/hyb/hybmv.hpp"
#include "minimove/permutation/apply.hpp"
#include "minimove/permutation/permutation.hpp"
#include "minimove/swap/swap.hpp"
#include "minimove/transfer/transfer.hpp"
