#include "bench/kernels/vendor/rocblas.hpp"
#include "bench/kernels/swap/operands.hpp"

namespace minimove::driver {
namespace {

Candidates rocblas_swaps(const SwapOperands& s) {
  const auto handle = owned<rocblas_handle>([](auto made) { check_rocblas(rocblas_create_handle(made)); },
                                            rocblas_destroy_handle);
  check_rocblas(rocblas_set_stream(handle.get(), session_stream()));
  return with_routine(s.precision, rocblas_sswap, rocblas_dswap, rocblas_cswap, rocblas_zswap,
                      [&](auto swap) {
                        return only({"rocBLAS swap",
                                     [=](const Queue&) {
                                       check_rocblas(swap(handle.get(), narrow(s.n), Untyped{s.x},
                                                          narrow(s.incx), Untyped{s.y}, narrow(s.incy)));
                                     },
                                     s.moved_bytes});
                      });
}

}  // namespace

void add_swap_rocblas() { Peers<SwapOperands>::all().add(Contender::vendor, rocblas_swaps); }

}  // namespace minimove::driver
