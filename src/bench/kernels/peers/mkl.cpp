// oneMKL is loaded when a case first asks for it, and is not linked: its folder may hold another OpenMP or
// C++ runtime, which a search path would put in place of the ones that Kokkos was built with.
#include <dlfcn.h>
#include <mkl_service.h>
#include <mkl_spblas.h>

#include <algorithm>
#include <cstring>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/peers/vendor.hpp"
#include "minimove/core/kokkos.hpp"

#define MINIMOVE_MKL(name) reinterpret_cast<decltype(&name)>(mkl_symbol(#name))

namespace minimove::driver {
namespace {

/// The one that the build found, or else one of that name on the loader's path.
void* open_mkl() {
  void* library = dlopen(MINIMOVE_MKL_LIBRARY, RTLD_NOW);
  if (library == nullptr) library = dlopen(std::strrchr(MINIMOVE_MKL_LIBRARY, '/') + 1, RTLD_NOW);
  if (library == nullptr) throw Skip(fmt::format("oneMKL cannot be loaded: {}", dlerror()));
  return library;
}

void* mkl_symbol(const char* name) {
  static void* const library = open_mkl();
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw Skip(fmt::format("this oneMKL has no {}", name));
  return symbol;
}

/// Gives oneMKL 32-bit indices and Kokkos's own threads, whatever its environment variables say.
void set_up_mkl() {
#if !defined(KOKKOS_ENABLE_OPENMP)
  constexpr int layer = MKL_THREADING_SEQUENTIAL;
#elif defined(__clang__)
  constexpr int layer = MKL_THREADING_INTEL;
#else
  constexpr int layer = MKL_THREADING_GNU;
#endif
  if (MINIMOVE_MKL(MKL_Set_Interface_Layer)(MKL_INTERFACE_LP64) != MKL_INTERFACE_LP64 ||
      MINIMOVE_MKL(MKL_Set_Threading_Layer)(layer) != layer)
    throw Skip("oneMKL cannot be set to 32-bit indices and Kokkos's OpenMP runtime");
  MINIMOVE_MKL(MKL_Set_Dynamic)(0);
  MINIMOVE_MKL(MKL_Set_Num_Threads_Local)(Exec().concurrency());
}

void check_mkl(sparse_status_t status) {
  if (status == SPARSE_STATUS_SUCCESS) return;
  const std::string cause = fmt::format("oneMKL: status {}", static_cast<int>(status));
  if (status == SPARSE_STATUS_ALLOC_FAILED) throw OutOfMemory(cause);
  if (status == SPARSE_STATUS_NOT_SUPPORTED) throw Skip(cause);
  throw std::runtime_error(cause);
}

/// Those of one precision.
template <class T>
struct Routines {
  sparse_status_t (*create_csr)(sparse_matrix_t*, sparse_index_base_t, MKL_INT, MKL_INT, MKL_INT*, MKL_INT*,
                                MKL_INT*, T*);
  sparse_status_t (*create_bsr)(sparse_matrix_t*, sparse_index_base_t, sparse_layout_t, MKL_INT, MKL_INT,
                                MKL_INT, MKL_INT*, MKL_INT*, MKL_INT*, T*);
  sparse_status_t (*mv)(sparse_operation_t, T, sparse_matrix_t, matrix_descr, const T*, T, T*);
  sparse_status_t (*mm)(sparse_operation_t, T, sparse_matrix_t, matrix_descr, sparse_layout_t, const T*,
                        MKL_INT, MKL_INT, T, T*, MKL_INT);
};
#define MINIMOVE_MKL_ROUTINES(T, p)                                                       \
  Routines<T> {                                                                           \
    MINIMOVE_MKL(mkl_sparse_##p##_create_csr), MINIMOVE_MKL(mkl_sparse_##p##_create_bsr), \
        MINIMOVE_MKL(mkl_sparse_##p##_mv), MINIMOVE_MKL(mkl_sparse_##p##_mm)              \
  }

sparse_layout_t layout_of(bool by_rows) {
  return by_rows ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
}

/// Blocks of 1 mean CSR.
template <class T>
std::shared_ptr<sparse_matrix> described(const Routines<T>& mkl, const PeerMatrix& m,
                                         const MatrixShape& shape, const Blocks& blocks) {
  const auto side = static_cast<MKL_INT>(blocks.size), rows = static_cast<MKL_INT>(shape.rows / side),
             cols = static_cast<MKL_INT>(shape.cols / side);
  MKL_INT* first = m.first_data();
  // oneMKL takes blocks that lie by columns only with indices from 1.
  if (!blocks.by_rows) {
    std::for_each(m.column_data(), m.column_data() + first[rows], [](MKL_INT& index) { ++index; });
    std::for_each(first, first + rows + 1, [](MKL_INT& index) { ++index; });
  }
  const sparse_index_base_t base = blocks.by_rows ? SPARSE_INDEX_BASE_ZERO : SPARSE_INDEX_BASE_ONE;
  const Untyped values{m.values.get()};
  return owned<sparse_matrix_t>(
      [&](auto made) {
        check_mkl(side == 1
                      ? mkl.create_csr(made, base, rows, cols, first, first + 1, m.column_data(), values)
                      : mkl.create_bsr(made, base, layout_of(blocks.by_rows), rows, cols, side, first,
                                       first + 1, m.column_data(), values));
      },
      [m, destroy = MINIMOVE_MKL(mkl_sparse_destroy)](auto made) { destroy(made); });
}

template <class T>
Implementation mkl_product(const Routines<T>& mkl, const SpmvOperands& operands, const Blocks& blocks,
                           bool analysed) {
  const sparse_operation_t op = operands.trans == Trans::n ? SPARSE_OPERATION_NON_TRANSPOSE
                                : operands.trans == Trans::c && is_complex(operands.precision)
                                    ? SPARSE_OPERATION_CONJUGATE_TRANSPOSE
                                    : SPARSE_OPERATION_TRANSPOSE;
  const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
  const PeerMatrix arrays = blocks.size == 1 ? upload_csr(operands) : upload_bsr(operands, blocks);
  const auto a = described(mkl, arrays, operands.a.shape, blocks);
  const auto vectors = static_cast<MKL_INT>(operands.vectors);
  const sparse_layout_t layout = layout_of(operands.by_rows());
  if (analysed) {
    constexpr MKL_INT expected_calls = 1'000'000;  // So many that any analysis is worth its time.
    check_mkl(vectors == 1 ? MINIMOVE_MKL(mkl_sparse_set_mv_hint)(a.get(), op, general, expected_calls)
                           : MINIMOVE_MKL(mkl_sparse_set_mm_hint)(a.get(), op, general, layout, vectors,
                                                                  expected_calls));
    check_mkl(MINIMOVE_MKL(mkl_sparse_optimize)(a.get()));
  }
  const HostScalars scalars(operands);
  T alpha;
  T beta;
  std::memcpy(&alpha, scalars.alpha, sizeof alpha);
  std::memcpy(&beta, scalars.beta, sizeof beta);
  const auto ldx = static_cast<MKL_INT>(operands.leading(operands.x_length())),
             ldy = static_cast<MKL_INT>(operands.leading(operands.y_length()));
  return peer_product(
      fmt::format("oneMKL {} {}", blocks.size == 1 ? "CSR" : blocks.name(), analysed ? "analysed" : "plain"),
      operands, arrays.bytes, [=, x = Untyped{operands.x}, y = Untyped{operands.y}](const Queue&) {
        check_mkl(vectors == 1 ? mkl.mv(op, alpha, a.get(), general, x, beta, y)
                               : mkl.mm(op, alpha, a.get(), general, layout, x, vectors, ldx, beta, y, ldy));
      });
}

Candidates mkl_products(const SpmvOperands& operands) {
  set_up_mkl();
  return with_routine(operands.precision, MINIMOVE_MKL_ROUTINES(float, s), MINIMOVE_MKL_ROUTINES(double, d),
                      MINIMOVE_MKL_ROUTINES(MKL_Complex8, c), MINIMOVE_MKL_ROUTINES(MKL_Complex16, z),
                      [&](auto mkl) {
                        Candidates all{[=] { return mkl_product(mkl, operands, {}, true); },
                                       [=] { return mkl_product(mkl, operands, {}, false); }};
                        for (const Blocks& blocks : dense_blocks_of(operands.a.csr)) {
                          // Several vectors must lie as the blocks do.
                          if (operands.vectors == 1 || blocks.by_rows == operands.by_rows())
                            all.emplace_back([=] { return mkl_product(mkl, operands, blocks, true); });
                        }
                        return all;
                      });
}

}  // namespace

void add_mkl() { Peers<SpmvOperands>::all().add(Contender::vendor, mkl_products); }

}  // namespace minimove::driver
