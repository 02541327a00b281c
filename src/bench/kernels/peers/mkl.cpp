// oneMKL is loaded when a case first asks for it, and is not linked: its folder may hold another OpenMP or
// C++ runtime, which a search path would put in place of the ones that Kokkos was built with.
#include <dlfcn.h>
#include <mkl_service.h>
#include <mkl_spblas.h>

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

template <class T>
using Create = sparse_status_t (*)(sparse_matrix_t*, sparse_index_base_t, MKL_INT, MKL_INT, MKL_INT*,
                                   MKL_INT*, MKL_INT*, T*);
template <class T>
using Multiply = sparse_status_t (*)(sparse_operation_t, T, sparse_matrix_t, matrix_descr, const T*, T, T*);

template <class T>
Implementation mkl_product(Create<T> create, Multiply<T> multiply, const SpmvOperands& operands,
                           bool analysed) {
  const sparse_operation_t op = operands.trans == Trans::n ? SPARSE_OPERATION_NON_TRANSPOSE
                                : operands.trans == Trans::c && is_complex(operands.precision)
                                    ? SPARSE_OPERATION_CONJUGATE_TRANSPOSE
                                    : SPARSE_OPERATION_TRANSPOSE;
  const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
  const PeerMatrix csr = upload_csr(operands);
  const auto a = owned<sparse_matrix_t>(
      [&](auto made) {
        check_mkl(create(made, SPARSE_INDEX_BASE_ZERO, static_cast<MKL_INT>(operands.a.shape.rows),
                         static_cast<MKL_INT>(operands.a.shape.cols), csr.first_data(), csr.first_data() + 1,
                         csr.column_data(), Untyped{csr.values.get()}));
      },
      [csr, destroy = MINIMOVE_MKL(mkl_sparse_destroy)](auto made) { destroy(made); });
  if (analysed) {
    constexpr MKL_INT expected_calls = 1'000'000;  // So many that any analysis is worth its time.
    check_mkl(MINIMOVE_MKL(mkl_sparse_set_mv_hint)(a.get(), op, general, expected_calls));
    check_mkl(MINIMOVE_MKL(mkl_sparse_optimize)(a.get()));
  }
  const HostScalars scalars(operands);
  T alpha;
  T beta;
  std::memcpy(&alpha, scalars.alpha, sizeof alpha);
  std::memcpy(&beta, scalars.beta, sizeof beta);
  return peer_product(analysed ? "oneMKL CSR analysed" : "oneMKL CSR plain", operands, csr.bytes,
                      [=, x = Untyped{operands.x}, y = Untyped{operands.y}](const Queue&) {
                        check_mkl(multiply(op, alpha, a.get(), general, x, beta, y));
                      });
}

Candidates mkl_products(const SpmvOperands& operands) {
  set_up_mkl();
  return with_routine(
      operands.precision, std::pair(MINIMOVE_MKL(mkl_sparse_s_create_csr), MINIMOVE_MKL(mkl_sparse_s_mv)),
      std::pair(MINIMOVE_MKL(mkl_sparse_d_create_csr), MINIMOVE_MKL(mkl_sparse_d_mv)),
      std::pair(MINIMOVE_MKL(mkl_sparse_c_create_csr), MINIMOVE_MKL(mkl_sparse_c_mv)),
      std::pair(MINIMOVE_MKL(mkl_sparse_z_create_csr), MINIMOVE_MKL(mkl_sparse_z_mv)), [&](auto routines) {
        return Candidates{[=] { return mkl_product(routines.first, routines.second, operands, true); },
                          [=] { return mkl_product(routines.first, routines.second, operands, false); }};
      });
}

}  // namespace

void add_mkl() { Peers<SpmvOperands>::all().add(Contender::vendor, mkl_products); }

}  // namespace minimove::driver
