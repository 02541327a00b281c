#include "bench/kernels/vendor/cublas.hpp"
#include "bench/kernels/swap/operands.hpp"

namespace minimove::driver {
namespace {

Candidates cublas_swaps(const SwapOperands& s) {
  const auto handle =
      owned<cublasHandle_t>([](auto made) { check_cublas(cublasCreate(made)); }, cublasDestroy);
  check_cublas(cublasSetStream(handle.get(), session_stream()));
  return with_routine(
      s.precision, cublasSswap_64, cublasDswap_64, cublasCswap_64, cublasZswap_64, [&](auto swap) {
        return only({"cuBLAS swap",
                     [=](const Queue&) {
                       check_cublas(swap(handle.get(), s.n, Untyped{s.x}, s.incx, Untyped{s.y}, s.incy));
                     },
                     s.moved_bytes});
      });
}

}  // namespace

void add_swap_cublas() { Peers<SwapOperands>::all().add(Contender::vendor, cublas_swaps); }

}  // namespace minimove::driver
