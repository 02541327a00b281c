#include "bench/kernels/vendor/cublas.hpp"
#include "bench/kernels/transfer/operands.hpp"

namespace minimove::driver {
namespace {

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

void add_transfer_cublas() { Peers<TransferOperands>::all().add(Contender::vendor, cublas_transfers); }

}  // namespace minimove::driver
