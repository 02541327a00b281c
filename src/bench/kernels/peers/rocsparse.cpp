#include <rocsparse/rocsparse.h>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/peers/vendor.hpp"

// 3.1 came with ROCm 6.1, and 4.0 with ROCm 7.0.
#define MINIMOVE_ROCSPARSE (100 * ROCSPARSE_VERSION_MAJOR + ROCSPARSE_VERSION_MINOR)

namespace minimove::driver {
namespace {

void check_rocsparse(rocsparse_status status) {
  if (status == rocsparse_status_success) return;
  const std::string cause = fmt::format("rocSPARSE: status {}", static_cast<int>(status));
  if (status == rocsparse_status_memory_error) throw OutOfMemory(cause);
  if (status == rocsparse_status_not_implemented) throw Skip(cause);
  throw std::runtime_error(cause);
}

auto rocsparse_on_session_stream() {
  auto handle = owned<rocsparse_handle>([](auto made) { check_rocsparse(rocsparse_create_handle(made)); },
                                        rocsparse_destroy_handle);
  check_rocsparse(rocsparse_set_stream(handle.get(), session_stream()));
  return handle;
}

rocsparse_operation operation_of(Trans trans) {
  return trans == Trans::n   ? rocsparse_operation_none
         : trans == Trans::t ? rocsparse_operation_transpose
                             : rocsparse_operation_conjugate_transpose;
}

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
  if (operands.vectors > 1) return {};
  Candidates candidates{[=] { return rocsparse_hyb_product(operands); },
                        [=] { return rocsparse_csr_product(operands, false); }};
  if (operands.trans == Trans::n)
    candidates.emplace_back([=] { return rocsparse_csr_product(operands, true); });
  return candidates;
}

// The algorithms that only the generic products offer, as far as this release has them.

enum class Format { csr, coo, bsr, sliced_ell };

/// A matrix and two vectors, described to rocSPARSE.
struct GenericProduct {
  GenericProduct(Format format, const Blocks& blocks, const SpmvOperands& operands)
      : type(with_routine(operands.precision, rocsparse_datatype_f32_r, rocsparse_datatype_f64_r,
                          rocsparse_datatype_f32_c, rocsparse_datatype_f64_c, [](auto t) { return t; })),
        op(operation_of(operands.trans)),
        scalars(operands),
        arrays(format == Format::csr   ? upload_csr(operands)
               : format == Format::coo ? upload_coo(operands)
               : format == Format::bsr ? upload_bsr(operands, blocks)
                                       : upload_sliced_ell(operands, device::lanes())) {
    const MatrixShape& shape = operands.a.shape;
    a = owned<rocsparse_spmat_descr>(
        [&](auto made) { check_rocsparse(describe_matrix(made, format, blocks, shape)); },
        rocsparse_destroy_spmat_descr);
    const auto vector = [&](std::byte* data, int64_t length) {
      return owned<rocsparse_dnvec_descr>(
          [&](auto made) { check_rocsparse(rocsparse_create_dnvec_descr(made, length, data, type)); },
          rocsparse_destroy_dnvec_descr);
    };
    x = vector(operands.x, operands.x_length());
    y = vector(operands.y, operands.y_length());
  }

  rocsparse_status describe_matrix(rocsparse_spmat_descr* made, Format format, const Blocks& blocks,
                                   const MatrixShape& shape) const {
    constexpr auto index = rocsparse_indextype_i32;
    constexpr auto base = rocsparse_index_base_zero;
    void *first = arrays.first.get(), *columns = arrays.columns.get(), *values = arrays.values.get();
    if (format == Format::coo)
      return rocsparse_create_coo_descr(made, shape.rows, shape.cols, shape.nnz, first, columns, values,
                                        index, base, type);
    if (const int64_t side = blocks.size; format == Format::bsr)
      return rocsparse_create_bsr_descr(made, shape.rows / side, shape.cols / side, shape.nnz / side / side,
                                        blocks.by_rows ? rocsparse_direction_row : rocsparse_direction_column,
                                        side, first, columns, values, index, index, base, type);
#if MINIMOVE_ROCSPARSE >= 402
    if (format == Format::sliced_ell)
      return rocsparse_create_sell_descr(made, shape.rows, shape.cols, shape.nnz, device::lanes(),
                                         arrays.stored, first, columns, values, index, index, base, type);
#endif
    return rocsparse_create_csr_descr(made, shape.rows, shape.cols, shape.nnz, first, columns, values, index,
                                      index, base, type);
  }

  std::shared_ptr<_rocsparse_handle> handle = rocsparse_on_session_stream();
  rocsparse_datatype type;
  rocsparse_operation op;
  HostScalars scalars;
  PeerMatrix arrays;
  std::shared_ptr<_rocsparse_spmat_descr> a;
  std::shared_ptr<_rocsparse_dnvec_descr> x, y;
};

std::shared_ptr<std::byte> rocsparse_buffer(size_t bytes) {
  // rocSPARSE refuses a buffer that is not null where it has asked for none.
  if (bytes == 0) return nullptr;
  return device::allocate(device::Space::device, "rocsparse_buffer", static_cast<int64_t>(bytes));
}

#if MINIMOVE_ROCSPARSE >= 400

/// Runs the analysis, and returns the product.
Call analysed(const GenericProduct& p, rocsparse_spmv_alg algorithm, const SpmvOperands&) {
  const auto plan = owned<rocsparse_spmv_descr>(
      [](auto made) { check_rocsparse(rocsparse_create_spmv_descr(made)); }, rocsparse_destroy_spmv_descr);
  const auto set = [&](rocsparse_spmv_input input, auto value) {
    check_rocsparse(
        rocsparse_spmv_set_input(p.handle.get(), plan.get(), input, &value, sizeof value, nullptr));
  };
  set(rocsparse_spmv_input_alg, algorithm);
  set(rocsparse_spmv_input_operation, p.op);
  set(rocsparse_spmv_input_scalar_datatype, p.type);
  set(rocsparse_spmv_input_compute_datatype, p.type);
  const auto call_of = [&](rocsparse_v2_spmv_stage stage) -> Call {
    size_t bytes = 0;
    check_rocsparse(rocsparse_v2_spmv_buffer_size(p.handle.get(), plan.get(), p.a.get(), p.x.get(), p.y.get(),
                                                  stage, &bytes, nullptr));
    return [p, plan, stage, bytes, buffer = rocsparse_buffer(bytes)](const Queue&) {
      check_rocsparse(rocsparse_v2_spmv(p.handle.get(), plan.get(), p.scalars.alpha, p.a.get(), p.x.get(),
                                        p.scalars.beta, p.y.get(), stage, bytes, buffer.get(), nullptr));
    };
  };
  const Call analyse = call_of(rocsparse_v2_spmv_stage_analysis);
  analyse(device::queue());
  device::fence();  // Before its buffer goes.
  return call_of(rocsparse_v2_spmv_stage_compute);
}

#else

Call analysed(const GenericProduct& p, rocsparse_spmv_alg algorithm, const SpmvOperands&) {
  const auto run = [p, algorithm](rocsparse_spmv_stage stage, size_t bytes, void* buffer) {
    check_rocsparse(rocsparse_spmv(p.handle.get(), p.op, p.scalars.alpha, p.a.get(), p.x.get(),
                                   p.scalars.beta, p.y.get(), p.type, algorithm, stage, &bytes, buffer));
    return bytes;
  };
  const size_t bytes = run(rocsparse_spmv_stage_buffer_size, 0, nullptr);
  const auto buffer = rocsparse_buffer(bytes);
  run(rocsparse_spmv_stage_preprocess, bytes, buffer.get());
  return [=](const Queue&) { run(rocsparse_spmv_stage_compute, bytes, buffer.get()); };
}

#endif

Call analysed(const GenericProduct& p, rocsparse_spmm_alg algorithm, const SpmvOperands& operands) {
  const auto vectors = [&](std::byte* data, int64_t length) {
    return owned<rocsparse_dnmat_descr>(
        [&](auto made) {
          check_rocsparse(rocsparse_create_dnmat_descr(
              made, length, operands.vectors, operands.leading(length), data, p.type,
              operands.by_rows() ? rocsparse_order_row : rocsparse_order_column));
        },
        rocsparse_destroy_dnmat_descr);
  };
  const auto run = [p, algorithm, x = vectors(operands.x, operands.x_length()),
                    y = vectors(operands.y, operands.y_length())](rocsparse_spmm_stage stage, size_t bytes,
                                                                  void* buffer) {
    check_rocsparse(rocsparse_spmm(p.handle.get(), p.op, rocsparse_operation_none, p.scalars.alpha, p.a.get(),
                                   x.get(), p.scalars.beta, y.get(), p.type, algorithm, stage, &bytes,
                                   buffer));
    return bytes;
  };
  const size_t bytes = run(rocsparse_spmm_stage_buffer_size, 0, nullptr);
  const auto buffer = rocsparse_buffer(bytes);
  run(rocsparse_spmm_stage_preprocess, bytes, buffer.get());
  return [=](const Queue&) { run(rocsparse_spmm_stage_compute, bytes, buffer.get()); };
}

Candidates rocsparse_generic_products(const SpmvOperands& operands) {
  Candidates candidates;
  const auto add = [&](const std::string& name, Format format, auto algorithm, const Blocks& blocks = {}) {
    candidates.emplace_back([=] {
      const GenericProduct p(format, blocks, operands);
      return peer_product(name, operands, p.arrays.bytes, analysed(p, algorithm, operands));
    });
  };
  for (const Blocks& blocks :
       operands.trans == Trans::n ? dense_blocks_of(operands.a.csr) : std::vector<Blocks>()) {
    if (operands.vectors == 1) add("rocSPARSE " + blocks.name(), Format::bsr, rocsparse_spmv_alg_bsr, blocks);
    // Its product of several vectors takes them only one after another.
    if (!operands.by_rows())
      add("rocSPARSE SpMM " + blocks.name(), Format::bsr, rocsparse_spmm_alg_bsr, blocks);
  }
  if (operands.vectors > 1) {
    add("rocSPARSE SpMM CSR", Format::csr, rocsparse_spmm_alg_csr);
    if (operands.trans != Trans::n) return candidates;
    add("rocSPARSE SpMM CSR row split", Format::csr, rocsparse_spmm_alg_csr_row_split);
    add("rocSPARSE SpMM CSR merge", Format::csr, rocsparse_spmm_alg_csr_merge);
    add("rocSPARSE SpMM COO segmented", Format::coo, rocsparse_spmm_alg_coo_segmented);
    add("rocSPARSE SpMM COO atomic", Format::coo, rocsparse_spmm_alg_coo_atomic);
    return candidates;
  }
  add("rocSPARSE COO segmented", Format::coo, rocsparse_spmv_alg_coo);
  // For a transpose, each format has one algorithm whichever is asked for.
  if (operands.trans == Trans::n) {
    add("rocSPARSE COO atomic", Format::coo, rocsparse_spmv_alg_coo_atomic);
#if MINIMOVE_ROCSPARSE >= 301
    add("rocSPARSE CSR LRB", Format::csr, rocsparse_spmv_alg_csr_lrb);
#endif
  }
#if MINIMOVE_ROCSPARSE >= 402
  add("rocSPARSE CSR nnzsplit", Format::csr, rocsparse_spmv_alg_csr_nnzsplit);
  // It refuses a matrix that is lower than one slice.
  if (operands.a.shape.rows >= device::lanes())
    add("rocSPARSE sliced ELL", Format::sliced_ell, rocsparse_spmv_alg_sell);
#endif
  return candidates;
}

Candidates rocsparse_inversions(const InversionOperands& operands) {
  if (operands.precision != Precision::i32 || operands.n > INT32_MAX)
    throw Skip("rocSPARSE inverts only 32-bit permutations");
  return only(
      {"rocSPARSE inverse_permutation", [operands, handle = rocsparse_on_session_stream()](const Queue&) {
         check_rocsparse(rocsparse_inverse_permutation(
             handle.get(), static_cast<rocsparse_int>(operands.n), Untyped{operands.p}, Untyped{operands.q},
             operands.base == 0 ? rocsparse_index_base_zero : rocsparse_index_base_one));
       }});
}

}  // namespace

void add_rocsparse() {
  Peers<SpmvOperands>::all().add(Contender::vendor, rocsparse_products);
  Peers<SpmvOperands>::all().add(Contender::vendor, rocsparse_generic_products);
  Peers<InversionOperands>::all().add(Contender::vendor, rocsparse_inversions);
}

}  // namespace minimove::driver
