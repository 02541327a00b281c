#include <rocblas/rocblas.h>

#include "bench/kernels/peers.hpp"
#include "bench/kernels/peers/vendor.hpp"

namespace minimove::driver {
namespace {

void check_rocblas(rocblas_status status) {
  if (status == rocblas_status_success) return;
  const std::string cause = fmt::format("rocBLAS: {}", rocblas_status_to_string(status));
  if (status == rocblas_status_memory_error) throw OutOfMemory(cause);
  if (status == rocblas_status_not_implemented) throw Skip(cause);
  throw std::runtime_error(cause);
}

/// Only recent releases have 64-bit forms of these routines.
rocblas_int narrow(int64_t value) {
  if (value < INT32_MIN || value > INT32_MAX) throw Skip("the rocBLAS peer takes 32-bit sizes");
  return static_cast<rocblas_int>(value);
}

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

void add_rocblas() {
  Peers<SwapOperands>::all().add(Contender::vendor, rocblas_swaps);
  Peers<TransferOperands>::all().add(Contender::vendor, rocblas_transfers);
}

}  // namespace minimove::driver
