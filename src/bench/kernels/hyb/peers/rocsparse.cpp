#include "bench/kernels/hyb/peers/rocsparse.hpp"

namespace minimove::driver {
namespace {

/// What rocSPARSE's HYB and CSR products start from.
struct RocsparseProduct {
  explicit RocsparseProduct(const SpmvOperands& operands)
      : csr(upload_csr(operands)),
        scalars(operands),
        op(operation_of(operands.trans)),
        rows(static_cast<rocsparse_int>(operands.a.shape.rows)),
        cols(static_cast<rocsparse_int>(operands.a.shape.cols)),
        nnz(static_cast<rocsparse_int>(operands.a.shape.nnz)),
        x{operands.x},
        y{operands.y} {}

  std::shared_ptr<_rocsparse_handle> handle = rocsparse_on_session_stream();
  std::shared_ptr<_rocsparse_mat_descr> descriptor = owned<rocsparse_mat_descr>(
      [](auto made) { check_rocsparse(rocsparse_create_mat_descr(made)); }, rocsparse_destroy_mat_descr);
  PeerMatrix csr;
  HostScalars scalars;
  rocsparse_operation op;
  rocsparse_int rows, cols, nnz;
  Untyped x, y;
};

Implementation rocsparse_hyb_product(const SpmvOperands& operands) {
  const Precision precision = operands.precision;
  const MatrixShape& shape = operands.a.shape;
  if (shape.rows * shape.ell_width > INT32_MAX) throw Skip("rocSPARSE counts ELL slots in 32 bits");
  if (shape.nnz > int64_t{1} << 30) throw Skip("rocSPARSE's csr2hyb doubles the count of entries in 32 bits");
  RocsparseProduct p(operands);
  const auto hyb = owned<rocsparse_hyb_mat>(
      [](auto made) { check_rocsparse(rocsparse_create_hyb_mat(made)); }, rocsparse_destroy_hyb_mat);
  with_routine(precision, rocsparse_scsr2hyb, rocsparse_dcsr2hyb, rocsparse_ccsr2hyb, rocsparse_zcsr2hyb,
               [&](auto convert) {
                 check_rocsparse(convert(p.handle.get(), p.rows, p.cols, p.descriptor.get(),
                                         Untyped{p.csr.values.get()}, p.csr.first_data(), p.csr.column_data(),
                                         hyb.get(), static_cast<rocsparse_int>(shape.ell_width),
                                         rocsparse_hyb_partition_user));
               });
  device::fence();
  p.csr = {};
  const int64_t bytes = shape.nnz * (4 + size_of(precision)) + 4 * shape.coo_nnz;
  return with_routine(
      precision, rocsparse_shybmv, rocsparse_dhybmv, rocsparse_chybmv, rocsparse_zhybmv, [&](auto multiply) {
        return peer_product("rocSPARSE hybmv", operands, bytes, [=](const Queue&) {
          check_rocsparse(multiply(p.handle.get(), p.op, Untyped{p.scalars.alpha}, p.descriptor.get(),
                                   hyb.get(), p.x, Untyped{p.scalars.beta}, p.y));
        });
      });
}

/// With an analysis rocSPARSE takes its adaptive algorithm, and without one its streaming one.
Implementation rocsparse_csr_product(const SpmvOperands& operands, bool analysed) {
  const Precision precision = operands.precision;
  const RocsparseProduct p(operands);
  const Untyped values{p.csr.values.get()};
  std::shared_ptr<_rocsparse_mat_info> info;
  if (analysed) {
    info = owned<rocsparse_mat_info>([](auto made) { check_rocsparse(rocsparse_create_mat_info(made)); },
                                     rocsparse_destroy_mat_info);
    with_routine(precision, rocsparse_scsrmv_analysis, rocsparse_dcsrmv_analysis, rocsparse_ccsrmv_analysis,
                 rocsparse_zcsrmv_analysis, [&](auto analyse) {
                   check_rocsparse(analyse(p.handle.get(), p.op, p.rows, p.cols, p.nnz, p.descriptor.get(),
                                           values, p.csr.first_data(), p.csr.column_data(), info.get()));
                 });
  }
  return with_routine(
      precision, rocsparse_scsrmv, rocsparse_dcsrmv, rocsparse_ccsrmv, rocsparse_zcsrmv, [&](auto multiply) {
        return peer_product(
            analysed ? "rocSPARSE csrmv adaptive" : "rocSPARSE csrmv stream", operands, p.csr.bytes,
            [=](const Queue&) {
              check_rocsparse(multiply(p.handle.get(), p.op, p.rows, p.cols, p.nnz, Untyped{p.scalars.alpha},
                                       p.descriptor.get(), values, p.csr.first_data(), p.csr.column_data(),
                                       info.get(), p.x, Untyped{p.scalars.beta}, p.y));
            });
      });
}

Candidates rocsparse_products(const SpmvOperands& operands) {
  Candidates candidates{[=] { return rocsparse_hyb_product(operands); },
                        [=] { return rocsparse_csr_product(operands, false); }};
  if (operands.trans == Trans::n)
    candidates.emplace_back([=] { return rocsparse_csr_product(operands, true); });
  return candidates;
}

}  // namespace

void add_hyb_rocsparse() { Peers<SpmvOperands>::all().add(Contender::vendor, rocsparse_products); }

}  // namespace minimove::driver
