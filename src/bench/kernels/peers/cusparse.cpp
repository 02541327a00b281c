#include <cusparse.h>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/peers/vendor.hpp"

namespace minimove::driver {
namespace {

constexpr int64_t sliced_ell_rows = 32;

void check_cusparse(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string cause = fmt::format("cuSPARSE: {}", cusparseGetErrorString(status));
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw OutOfMemory(cause);
  if (status == CUSPARSE_STATUS_NOT_SUPPORTED) throw Skip(cause);
  throw std::runtime_error(cause);
}

Implementation cusparse_product(const char* name, cusparseSpMVAlg_t algorithm, const SpmvOperands& operands) {
  const MatrixShape& shape = operands.a.shape;
  const cudaDataType type = with_routine(operands.precision, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F,
                                         [](auto t) { return t; });
  const cusparseOperation_t op = operands.trans == Trans::n ? CUSPARSE_OPERATION_NON_TRANSPOSE
                                 : operands.trans == Trans::c && is_complex(operands.precision)
                                     ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
                                     : CUSPARSE_OPERATION_TRANSPOSE;
  const bool sliced = algorithm == CUSPARSE_SPMV_SELL_ALG1;
  const bool coo = algorithm == CUSPARSE_SPMV_COO_ALG1;
  const PeerMatrix m = sliced ? upload_sliced_ell(operands, sliced_ell_rows)
                       : coo  ? upload_coo(operands)
                              : upload_csr(operands);

  const auto handle =
      owned<cusparseHandle_t>([](auto made) { check_cusparse(cusparseCreate(made)); }, cusparseDestroy);
  check_cusparse(cusparseSetStream(handle.get(), session_stream()));
  const auto a = owned<cusparseSpMatDescr_t>(
      [&](auto made) {
        constexpr auto index = CUSPARSE_INDEX_32I;
        constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
        void *first = m.first.get(), *columns = m.columns.get(), *values = m.values.get();
        check_cusparse(sliced ? cusparseCreateSlicedEll(made, shape.rows, shape.cols, shape.nnz, m.stored,
                                                        sliced_ell_rows, first, columns, values, index, index,
                                                        base, type)
                       : coo  ? cusparseCreateCoo(made, shape.rows, shape.cols, shape.nnz, first, columns,
                                                  values, index, base, type)
                              : cusparseCreateCsr(made, shape.rows, shape.cols, shape.nnz, first, columns,
                                                  values, index, index, base, type));
      },
      cusparseDestroySpMat);
  const auto vector = [&](std::byte* data, int64_t length) {
    return owned<cusparseDnVecDescr_t>(
        [&](auto made) { check_cusparse(cusparseCreateDnVec(made, length, data, type)); },
        cusparseDestroyDnVec);
  };
  const auto x = vector(operands.x, operands.trans == Trans::n ? shape.cols : shape.rows);
  const auto y = vector(operands.y, operands.trans == Trans::n ? shape.rows : shape.cols);
  const auto apply = [=, scalars = HostScalars(operands)](auto routine, auto last) {
    check_cusparse(routine(handle.get(), op, scalars.alpha, a.get(), x.get(), scalars.beta, y.get(), type,
                           algorithm, last));
  };

  size_t buffer_bytes = 0;
  apply(cusparseSpMV_bufferSize, &buffer_bytes);
  const auto buffer =
      device::allocate(device::Space::device, "cusparse_buffer", static_cast<int64_t>(buffer_bytes) + 256);
#if CUSPARSE_VERSION >= 12300
  apply(cusparseSpMV_preprocess, buffer.get());
#endif
  return peer_product(name, operands, m.bytes,
                      [apply, buffer, m](const Queue&) { apply(cusparseSpMV, buffer.get()); });
}

Candidates cusparse_products(const SpmvOperands& operands) {
  const auto with = [&](const char* name, cusparseSpMVAlg_t algorithm) {
    return [=] { return cusparse_product(name, algorithm, operands); };
  };
  return {with("cuSPARSE CSR alg 1", CUSPARSE_SPMV_CSR_ALG1),
          with("cuSPARSE CSR alg 2", CUSPARSE_SPMV_CSR_ALG2), with("cuSPARSE COO", CUSPARSE_SPMV_COO_ALG1),
          with("cuSPARSE sliced ELL", CUSPARSE_SPMV_SELL_ALG1)};
}

}  // namespace

void add_cusparse() { Peers<SpmvOperands>::all().add(Contender::vendor, cusparse_products); }

}  // namespace minimove::driver
