// PETSc's MatMult, for a distributed product on CPUs. It is given our split of the rows, and our x and y.
// It is loaded when a case first asks for it, and is not linked: it may bring a Kokkos of its own, as
// Debian's does.
#include <dlfcn.h>
#include <petscmat.h>

#include <cstdlib>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/peers/vendor.hpp"

#define MINIMOVE_PETSC(name)                                                            \
  [] {                                                                                  \
    static const auto routine = reinterpret_cast<decltype(&name)>(petsc_symbol(#name)); \
    return routine;                                                                     \
  }()

namespace minimove::driver {
namespace {

void* petsc_symbol(const char* name) {
  static void* const library = dlopen(MINIMOVE_PETSC_LIBRARY, RTLD_NOW);
  if (library == nullptr) throw Skip("PETSc cannot be loaded from " MINIMOVE_PETSC_LIBRARY);
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw Skip(fmt::format("this PETSc has no {}", name));
  return symbol;
}

constexpr Precision petsc_precision = std::is_same_v<PetscScalar, PetscReal>
                                          ? (sizeof(PetscReal) == 4 ? Precision::f32_r : Precision::f64_r)
                                          : (sizeof(PetscReal) == 4 ? Precision::f32_c : Precision::f64_c);

void check_petsc(PetscErrorCode code) {
  if (code == 0) return;
  const char* text = nullptr;
  MINIMOVE_PETSC(PetscErrorMessage)(code, &text, nullptr);
  const std::string cause = fmt::format("PETSc: {}", text != nullptr ? text : "unknown error");
  if (code == PETSC_ERR_MEM) throw OutOfMemory(cause);
  throw std::runtime_error(cause);
}

void start_petsc() {
  static bool started = false;
  if (started) return;
  int has_mpi = 0;
  MPI_Initialized(&has_mpi);
  check_petsc(MINIMOVE_PETSC(PetscOptionsSetValue)(nullptr, "-no_signal_handler", "true"));
  check_petsc(MINIMOVE_PETSC(PetscInitializeNoArguments)());
  check_petsc(MINIMOVE_PETSC(PetscPushErrorHandler)(MINIMOVE_PETSC(PetscReturnErrorHandler), nullptr));
  started = true;
  // A lone process has no MPI until PETSc starts it, and PETSc must then end it.
  if (has_mpi == 0) std::atexit([] { MINIMOVE_PETSC(PetscFinalize)(); });
}

void destroy_matrix(Mat made) {
  const auto destroy = MINIMOVE_PETSC(MatDestroy);
  destroy(&made);
}

using PetscMatrix = std::shared_ptr<std::remove_pointer_t<Mat>>;

PetscMatrix assembled(const HostMatrix& a) {
  const MatrixShare& share = *a.share;
  const std::vector<PetscInt> starts(a.csr.row_ptr.begin(), a.csr.row_ptr.end());
  std::vector<PetscInt> columns(a.csr.nnz());
  std::transform(a.csr.col.begin(), a.csr.col.end(), columns.begin(),
                 [&](int32_t col) { return static_cast<PetscInt>(share.whole_column(col)); });
  return owned<Mat>(
      [&](Mat* made) {
        check_petsc(MINIMOVE_PETSC(MatCreateMPIAIJWithArrays)(
            MPI_COMM_WORLD, static_cast<PetscInt>(a.csr.rows), static_cast<PetscInt>(share.own_cols),
            PETSC_DETERMINE, PETSC_DETERMINE, starts.data(), columns.data(), Untyped{a.values.data()}, made));
      },
      destroy_matrix);
}

/// On memory of its own, if `data` is null.
auto petsc_vector(int64_t count, const std::byte* data) {
  const auto n = static_cast<PetscInt>(count);
  return owned<Vec>(
      [&](Vec* made) {
        check_petsc(data == nullptr ? MINIMOVE_PETSC(VecCreateMPI)(MPI_COMM_WORLD, n, PETSC_DETERMINE, made)
                                    : MINIMOVE_PETSC(VecCreateMPIWithArray)(
                                          MPI_COMM_WORLD, 1, n, PETSC_DETERMINE, Untyped{data}, made));
      },
      [](Vec made) {
        MINIMOVE_PETSC(VecDestroy)
        (&made);
      });
}

Call petsc_call(const SharedSpmvOperands& operands, bool sliced) {
  start_petsc();
  PetscMatrix a = assembled(operands.a);
  if (sliced)
    a = owned<Mat>(
        [&](Mat* made) {
          check_petsc(MINIMOVE_PETSC(MatConvert)(a.get(), MATMPISELL, MAT_INITIAL_MATRIX, made));
        },
        destroy_matrix);
  const auto x = petsc_vector(operands.a.share->own_cols, operands.x);
  const auto y = petsc_vector(operands.a.csr.rows, operands.y);
  const bool plain = operands.alpha == 1.0 && (operands.beta == 0.0 || operands.beta == 1.0);
  const auto sums = plain ? y : petsc_vector(operands.a.csr.rows, nullptr);
  const auto alpha = scalar_of<PetscScalar>(operands.alpha);
  const auto beta = scalar_of<PetscScalar>(operands.beta);
  const std::function<void()> multiply = [=, adds = operands.beta == 1.0] {
    check_petsc(plain && adds ? MINIMOVE_PETSC(MatMultAdd)(a.get(), x.get(), y.get(), y.get())
                              : MINIMOVE_PETSC(MatMult)(a.get(), x.get(), sums.get()));
    if (!plain) check_petsc(MINIMOVE_PETSC(VecAXPBY)(y.get(), alpha, beta, sums.get()));
  };
  return [multiply, &team = operands.team](const Queue&) { team.call_foreign(multiply); };
}

/// Slices of 8 rows are padded to the longest, which a graph's would make far too large.
bool suits_slices(const SharedSpmvOperands& operands) {
  const Csr& a = operands.a.csr;
  double slots = 0;
  for (int64_t first = 0; first < a.rows; first += 8) {
    int64_t longest = 0;
    for (int64_t row = first; row < std::min(a.rows, first + 8); ++row)
      longest = std::max(longest, a.row_ptr[row + 1] - a.row_ptr[row]);
    slots += 8 * static_cast<double>(longest);
  }
  return operands.team.largest(a.nnz() == 0 || slots > 2 * static_cast<double>(a.nnz()) ? 1 : 0) == 0;
}

Candidates petsc_products(const SharedSpmvOperands& operands) {
  if (operands.precision != petsc_precision) throw Skip("this PETSc computes in " + name_of(petsc_precision));
  if (operands.team.largest(static_cast<double>(operands.a.csr.nnz())) > PETSC_MAX_INT / 2)
    throw Skip("a rank has too many entries for this PETSc's indices");
  const double moved =
      operands.team.mean(csr_bytes(operands.a.shape, operands.precision)) + operands.vector_bytes;
  const int threads = device::host_threads();
  const auto candidate = [=](bool sliced) {
    return [=] {
      Implementation product{
          fmt::format("PETSc {}{}", sliced ? "SELL" : "AIJ",
                      threads > 1 ? fmt::format(", on 1 of the rank's {} threads", threads) : "")};
      operands.team.meet();
      operands.team.call_foreign([&] { product.call = petsc_call(operands, sliced); });
      product.moved_bytes = [moved] { return moved; };
      product.reproducible = false;
      return product;
    };
  };
  Candidates all{candidate(false)};
  if (suits_slices(operands)) all.emplace_back(candidate(true));
  return all;
}

}  // namespace

void add_petsc() { Peers<SharedSpmvOperands>::all().add(Contender::vendor, petsc_products); }

}  // namespace minimove::driver
