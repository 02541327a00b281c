#include <cublas_v2.h>

#include "bench/kernels/peers.hpp"
#include "bench/kernels/peers/vendor.hpp"

namespace minimove::driver {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string cause = fmt::format("cuBLAS: {}", cublasGetStatusString(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(cause);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw Skip(cause);
  throw std::runtime_error(cause);
}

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

cublasStatus_t cublas_transfer(const TransferLeg& t) {
  const auto vector = [&](auto routine, auto... stream) {
    return routine(t.cols, t.elem_size, t.from.data, t.from_leading, t.to.data, t.to_leading, stream...);
  };
  const auto matrix = [&](auto routine, auto... stream) {
    return routine(t.rows, t.cols, t.elem_size, t.from.data, t.from_leading, t.to.data, t.to_leading,
                   stream...);
  };
  if (t.matrix) {
    return t.blocking ? matrix(t.to_device ? cublasSetMatrix_64 : cublasGetMatrix_64)
                      : matrix(t.to_device ? cublasSetMatrixAsync_64 : cublasGetMatrixAsync_64,
                               session_stream(t.second_stream));
  }
  return t.blocking ? vector(t.to_device ? cublasSetVector_64 : cublasGetVector_64)
                    : vector(t.to_device ? cublasSetVectorAsync_64 : cublasGetVectorAsync_64,
                             session_stream(t.second_stream));
}

Candidates cublas_transfers(const TransferOperands& operands) {
  return only({"cuBLAS Set/Get", [operands](const Queue&) {
                 for (const TransferLeg& leg : operands.legs) check_cublas(cublas_transfer(leg));
               }});
}

}  // namespace

void add_cublas() {
  Peers<SwapOperands>::all().add(Contender::vendor, cublas_swaps);
  Peers<TransferOperands>::all().add(Contender::vendor, cublas_transfers);
}

}  // namespace minimove::driver
