#include "bench/kernels/vendor/rocblas.hpp"
#include "bench/kernels/transfer/operands.hpp"

namespace minimove::driver {
namespace {

rocblas_status rocblas_transfer(const TransferLeg& t) {
  const auto call = [&](auto routine, auto... sizes) {
    return [=, &t](auto... stream) {
      return routine(narrow(sizes)..., t.from.data, narrow(t.from_leading), t.to.data, narrow(t.to_leading),
                     stream...);
    };
  };
  if (t.matrix) {
    return t.blocking
               ? call(t.to_device ? rocblas_set_matrix : rocblas_get_matrix, t.rows, t.cols, t.elem_size)()
               : call(t.to_device ? rocblas_set_matrix_async : rocblas_get_matrix_async, t.rows, t.cols,
                      t.elem_size)(session_stream(t.second_stream));
  }
  return t.blocking ? call(t.to_device ? rocblas_set_vector : rocblas_get_vector, t.cols, t.elem_size)()
                    : call(t.to_device ? rocblas_set_vector_async : rocblas_get_vector_async, t.cols,
                           t.elem_size)(session_stream(t.second_stream));
}

Candidates rocblas_transfers(const TransferOperands& operands) {
  return only({"rocBLAS set/get", [operands](const Queue&) {
                 for (const TransferLeg& leg : operands.legs) check_rocblas(rocblas_transfer(leg));
               }});
}

}  // namespace

void add_transfer_rocblas() { Peers<TransferOperands>::all().add(Contender::vendor, rocblas_transfers); }

}  // namespace minimove::driver
