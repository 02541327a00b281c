#define CUSPARSE_ENABLE_EXPERIMENTAL_API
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

enum class Format { csr, coo, sliced_ell, bsr };

/// A matrix, described to cuSPARSE.
struct CusparseMatrix {
  CusparseMatrix(const SpmvOperands& operands, Format format, const Blocks& blocks = {})
      : type(with_routine(operands.precision, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F,
                          [](auto t) { return t; })),
        op(operands.trans == Trans::n ? CUSPARSE_OPERATION_NON_TRANSPOSE
           : operands.trans == Trans::c && is_complex(operands.precision)
               ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
               : CUSPARSE_OPERATION_TRANSPOSE),
        scalars(operands),
        arrays(format == Format::csr   ? upload_csr(operands)
               : format == Format::coo ? upload_coo(operands)
               : format == Format::bsr ? upload_bsr(operands, blocks)
                                       : upload_sliced_ell(operands, sliced_ell_rows)) {
    check_cusparse(cusparseSetStream(handle.get(), session_stream()));
    a = owned<cusparseSpMatDescr_t>(
        [&](auto made) { check_cusparse(describe(made, format, operands.a.shape, blocks)); },
        cusparseDestroySpMat);
  }

  cusparseStatus_t describe(cusparseSpMatDescr_t* made, Format format, const MatrixShape& shape,
                            const Blocks& blocks) const {
    constexpr auto index = CUSPARSE_INDEX_32I;
    constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
    void *first = arrays.first.get(), *columns = arrays.columns.get(), *values = arrays.values.get();
    const int64_t side = blocks.size;
    if (format == Format::csr)
      return cusparseCreateCsr(made, shape.rows, shape.cols, shape.nnz, first, columns, values, index, index,
                               base, type);
    if (format == Format::coo)
      return cusparseCreateCoo(made, shape.rows, shape.cols, shape.nnz, first, columns, values, index, base,
                               type);
    if (format == Format::bsr)
      return cusparseCreateBsr(made, shape.rows / side, shape.cols / side, shape.nnz / side / side, side,
                               side, first, columns, values, index, index, base, type,
                               blocks.by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
    return cusparseCreateSlicedEll(made, shape.rows, shape.cols, shape.nnz, arrays.stored, sliced_ell_rows,
                                   first, columns, values, index, index, base, type);
  }

  auto vector(std::byte* data, int64_t length) const {
    return owned<cusparseDnVecDescr_t>(
        [&](auto made) { check_cusparse(cusparseCreateDnVec(made, length, data, type)); },
        cusparseDestroyDnVec);
  }

  std::shared_ptr<cusparseContext> handle =
      owned<cusparseHandle_t>([](auto made) { check_cusparse(cusparseCreate(made)); }, cusparseDestroy);
  cudaDataType type;
  cusparseOperation_t op;
  HostScalars scalars;
  PeerMatrix arrays;
  std::shared_ptr<cusparseSpMatDescr> a;
};

std::shared_ptr<std::byte> cusparse_buffer(size_t bytes) {
  return device::allocate(device::Space::device, "cusparse_buffer", static_cast<int64_t>(bytes) + 256);
}

/// Runs the analysis, and returns the product.
Call analysed(const CusparseMatrix& m, cusparseSpMVAlg_t algorithm, const SpmvOperands& operands) {
  const auto apply = [m, algorithm, x = m.vector(operands.x, operands.x_length()),
                      y = m.vector(operands.y, operands.y_length())](auto routine, auto last) {
    check_cusparse(routine(m.handle.get(), m.op, m.scalars.alpha, m.a.get(), x.get(), m.scalars.beta, y.get(),
                           m.type, algorithm, last));
  };
  size_t bytes = 0;
  apply(cusparseSpMV_bufferSize, &bytes);
  const auto buffer = cusparse_buffer(bytes);
#if CUSPARSE_VERSION >= 12300
  apply(cusparseSpMV_preprocess, buffer.get());
#endif
  return [apply, buffer](const Queue&) { apply(cusparseSpMV, buffer.get()); };
}

Call analysed(const CusparseMatrix& m, cusparseSpMMAlg_t algorithm, const SpmvOperands& operands) {
  const auto vectors = [&](std::byte* data, int64_t length) {
    return owned<cusparseDnMatDescr_t>(
        [&](auto made) {
          check_cusparse(cusparseCreateDnMat(made, length, operands.vectors, operands.leading(length), data,
                                             m.type,
                                             operands.by_rows() ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
        },
        cusparseDestroyDnMat);
  };
  const auto apply = [m, algorithm, x = vectors(operands.x, operands.x_length()),
                      y = vectors(operands.y, operands.y_length())](auto routine, auto last) {
    check_cusparse(routine(m.handle.get(), m.op, CUSPARSE_OPERATION_NON_TRANSPOSE, m.scalars.alpha, m.a.get(),
                           x.get(), m.scalars.beta, y.get(), m.type, algorithm, last));
  };
  size_t bytes = 0;
  apply(cusparseSpMM_bufferSize, &bytes);
  const auto buffer = cusparse_buffer(bytes);
  apply(cusparseSpMM_preprocess, buffer.get());
  return [apply, buffer](const Queue&) { apply(cusparseSpMM, buffer.get()); };
}

// SpMVOp is experimental, and its arguments change from release to release. These are those of CUDA 13.2.
#define MINIMOVE_SPMV_OP (CUSPARSE_VERSION >= 12709 && CUSPARSE_VERSION < 12800)
#if MINIMOVE_SPMV_OP
struct SpmvOp {};

Call analysed(const CusparseMatrix& m, SpmvOp, const SpmvOperands& operands) {
  const auto x = m.vector(operands.x, operands.x_length()), y = m.vector(operands.y, operands.y_length());
  size_t bytes = 0;
  check_cusparse(
      cusparseSpMVOp_bufferSize(m.handle.get(), m.op, m.a.get(), x.get(), y.get(), y.get(), m.type, &bytes));
  const auto buffer = cusparse_buffer(bytes);
  const auto analysis = owned<cusparseSpMVOpDescr_t>(
      [&](auto made) {
        check_cusparse(cusparseSpMVOp_createDescr(m.handle.get(), made, m.op, m.a.get(), x.get(), y.get(),
                                                  y.get(), m.type, buffer.get()));
      },
      [m, buffer](auto made) { cusparseSpMVOp_destroyDescr(made); });
  const auto plan = owned<cusparseSpMVOpPlan_t>(
      [&](auto made) {
        check_cusparse(cusparseSpMVOp_createPlan(m.handle.get(), analysis.get(), made, nullptr, 0));
      },
      [analysis](auto made) { cusparseSpMVOp_destroyPlan(made); });
  return [m, x, y, plan](const Queue&) {
    check_cusparse(cusparseSpMVOp(m.handle.get(), plan.get(), m.scalars.alpha, m.scalars.beta, x.get(),
                                  y.get(), y.get()));
  };
}
#endif

Candidates cusparse_products(const SpmvOperands& operands) {
  Candidates all;
  const auto add = [&](const std::string& name, Format format, auto algorithm, const Blocks& blocks = {}) {
    all.emplace_back([=] {
      const CusparseMatrix m(operands, format, blocks);
      return peer_product("cuSPARSE " + name, operands, m.arrays.bytes, analysed(m, algorithm, operands));
    });
  };
  const bool plain = operands.trans == Trans::n;
  [[maybe_unused]] const std::vector<Blocks> all_blocks =
      plain ? dense_blocks_of(operands.a.csr) : std::vector<Blocks>();
  if (operands.vectors > 1) {
    add("SpMM CSR alg 1", Format::csr, CUSPARSE_SPMM_CSR_ALG1);
    add("SpMM CSR alg 2", Format::csr, CUSPARSE_SPMM_CSR_ALG2);
    if (plain) add("SpMM CSR alg 3", Format::csr, CUSPARSE_SPMM_CSR_ALG3);
    add("SpMM COO alg 1", Format::coo, CUSPARSE_SPMM_COO_ALG1);
    add("SpMM COO alg 2", Format::coo, CUSPARSE_SPMM_COO_ALG2);
    add("SpMM COO alg 3", Format::coo, CUSPARSE_SPMM_COO_ALG3);
    add("SpMM COO alg 4", Format::coo, CUSPARSE_SPMM_COO_ALG4);
#if CUSPARSE_VERSION >= 12600
    for (const Blocks& blocks : all_blocks)
      add("SpMM " + blocks.name(), Format::bsr, CUSPARSE_SPMM_BSR_ALG1, blocks);
#endif
    return all;
  }
  add("CSR alg 1", Format::csr, CUSPARSE_SPMV_CSR_ALG1);
  add("CSR alg 2", Format::csr, CUSPARSE_SPMV_CSR_ALG2);
  add("COO", Format::coo, CUSPARSE_SPMV_COO_ALG1);
  add("sliced ELL", Format::sliced_ell, CUSPARSE_SPMV_SELL_ALG1);
#if CUSPARSE_VERSION >= 12603
  for (const Blocks& blocks : all_blocks) add(blocks.name(), Format::bsr, CUSPARSE_SPMV_BSR_ALG1, blocks);
#endif
#if MINIMOVE_SPMV_OP
  if (plain && operands.precision == Precision::f64_r) add("SpMVOp", Format::csr, SpmvOp());
#endif
  return all;
}

}  // namespace

void add_cusparse() { Peers<SpmvOperands>::all().add(Contender::vendor, cusparse_products); }

}  // namespace minimove::driver
