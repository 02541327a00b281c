// What the two files of the rocSPARSE product share.
#pragma once

#include "bench/kernels/hyb/peer_formats.hpp"
#include "bench/kernels/vendor/rocsparse.hpp"

namespace minimove::driver {

inline rocsparse_operation operation_of(Trans trans) {
  return trans == Trans::n   ? rocsparse_operation_none
         : trans == Trans::t ? rocsparse_operation_transpose
                             : rocsparse_operation_conjugate_transpose;
}

}  // namespace minimove::driver
