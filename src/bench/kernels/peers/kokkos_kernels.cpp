// Kokkos Kernels 3.4 copies a functor before it has set a member that only a GPU reads.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "bench/kernels/hyb/peer_products.hpp"
#include "bench/kernels/library.hpp"

#if KOKKOS_VERSION >= 40000
#include <KokkosKernels_helpers.hpp>
// It uses those helpers, but does not include them.
#include <KokkosBlas1_swap.hpp>
#endif

namespace minimove::driver {
namespace {

using KernelsDevice = Kokkos::Device<Exec, DeviceSpace>;

template <class T>
using Crs = KokkosSparse::CrsMatrix<T, int, KernelsDevice, void, int>;

/// Of CSR arrays, or of BSR's with blocks of `side`.
template <class Matrix, class... Side>
Matrix matrix_of(const PeerMatrix& arrays, const MatrixShape& shape, Side... side) {
  const int64_t step = (1 * ... * side);
  using T = typename Matrix::value_type;
  return Matrix("minimove::peer", shape.rows / step, shape.cols / step, shape.nnz / step / step,
                typename Matrix::values_type(reinterpret_cast<T*>(arrays.values.get()), shape.nnz),
                typename Matrix::row_map_type(arrays.first_data(), shape.rows / step + 1),
                typename Matrix::index_type(arrays.column_data(), shape.nnz / step / step), side...);
}

/// `Vectors` is a View of rank 1 or 2. Each algorithm is Kokkos Kernels' own, whatever vendor's library it
/// was built with.
template <class Vectors, class Matrix, class Algorithm>
Implementation kernels_product(const std::string& name, const SpmvOperands& operands,
                               const PeerMatrix& arrays, const Matrix& a,
                               [[maybe_unused]] Algorithm algorithm) {
  using T = typename Vectors::value_type;
  const auto vectors_at = [&](std::byte* data, int64_t length) {
    if constexpr (int(Vectors::rank) == 2) {
      return Vectors(reinterpret_cast<T*>(data), length, operands.vectors);
    } else {
      return Vectors(reinterpret_cast<T*>(data), length);
    }
  };
  const Vectors x = vectors_at(operands.x, operands.x_length()),
                y = vectors_at(operands.y, operands.y_length());
  const char* mode = operands.trans == Trans::n ? "N" : operands.trans == Trans::t ? "T" : "H";
  const T alpha = scalar_of<T>(operands.alpha), beta = scalar_of<T>(operands.beta);
#if KOKKOS_VERSION >= 40400
  const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Exec, Matrix, Vectors, Vectors>>(algorithm);
  const Call call = [=, kept = arrays](const Queue& queue) {
    KokkosSparse::spmv(queue.exec(), handle.get(), mode, alpha, a, x, beta, y);
  };
#else
  const Call call = [=, kept = arrays](const Queue&) { KokkosSparse::spmv(mode, alpha, a, x, beta, y); };
#endif
  return peer_product("Kokkos Kernels " + name, operands, arrays.bytes, call);
}

/// Each thread's first row, by the cost that create_block_partitioning uses. That can leave out rows of a
/// small matrix.
Vector<int> balanced_blocks(const Csr& a) {
  const int threads = Exec().concurrency();
  const auto cost_before = [&](int64_t row) { return a.row_ptr[row] + 4 * row; };
  std::vector<int> first(threads + 1);
  for (int thread = 1, row = 0; thread <= threads; first[thread++] = row) {
    while (cost_before(row) * threads < cost_before(a.rows) * thread) ++row;
  }
  Vector<int> blocks("minimove::peer", first.size());
  Kokkos::deep_copy(blocks, Span<int, Kokkos::HostSpace>(first.data(), first.size()));
  return blocks;
}

template <class Vectors>
Candidates crs_products(const SpmvOperands& operands) {
  Candidates all;
  const auto add = [&](const char* name, auto algorithm, bool balanced) {
    all.emplace_back([=] {
      const PeerMatrix csr = upload_csr(operands);
      auto a = matrix_of<Crs<typename Vectors::value_type>>(csr, operands.a.shape);
      // With these blocks the OpenMP path shares the rows out by their entries.
      if (balanced) a.graph.row_block_offsets = balanced_blocks(operands.a.csr);
      return kernels_product<Vectors>(name, operands, csr, a, algorithm);
    });
  };
#if KOKKOS_VERSION >= 40400
  constexpr auto native = KokkosSparse::SPMV_NATIVE;
  add("native", native, false);
  if (operands.vectors == 1) add("merge path", KokkosSparse::SPMV_NATIVE_MERGE_PATH, false);
#else
  constexpr int native = 0;
  add("native", native, false);
#endif
  if (!on_gpu && operands.vectors == 1) add("balanced blocks", native, true);
  return all;
}

// Its products of blocks and of several vectors take minutes to compile for each type, so they are built for
// one.

Candidates kokkos_kernels_products(const SpmvOperands& operands) {
  if (operands.vectors == 1)
    return with_library_type(operands.precision,
                             [&](auto type) { return crs_products<Vector<decltype(type)>>(operands); });
  if (operands.precision != Precision::f64_r)
    throw Skip("this peer is built for several vectors only in f64_r");
  return operands.by_rows() ? crs_products<Kokkos::View<double**, Kokkos::LayoutRight, DeviceSpace>>(operands)
                            : crs_products<Kokkos::View<double**, Kokkos::LayoutLeft, DeviceSpace>>(operands);
}

Candidates kokkos_kernels_block_products([[maybe_unused]] const SpmvOperands& operands) {
  Candidates all;
#if KOKKOS_VERSION >= 40400
  if (operands.precision != Precision::f64_r || operands.vectors > 1 || operands.trans != Trans::n)
    return all;
  for (const Blocks& blocks : dense_blocks_of(operands.a.csr)) {
    for (const auto algorithm : {KokkosSparse::SPMV_BSR_V41, KokkosSparse::SPMV_BSR_V42}) {
      if (!blocks.by_rows) continue;  // It has no other order.
      all.emplace_back([=] {
        using Bsr = KokkosSparse::Experimental::BsrMatrix<double, int, KernelsDevice, void, int>;
        const PeerMatrix bsr = upload_bsr(operands, blocks);
        return kernels_product<Vector<double>>(
            blocks.name() + (algorithm == KokkosSparse::SPMV_BSR_V41 ? " v4.1" : " v4.2"), operands, bsr,
            matrix_of<Bsr>(bsr, operands.a.shape, static_cast<int>(blocks.size)), algorithm);
      });
    }
  }
#endif
  return all;
}

Candidates kokkos_kernels_swap([[maybe_unused]] const SwapOperands& operands) {
#if KOKKOS_VERSION >= 40000
  if (operands.incx <= 0 || operands.incy <= 0 || operands.n > INT32_MAX)
    throw Skip("Kokkos Kernels swaps fewer than 2^31 elements, with positive increments");
  return with_library_type(operands.precision, [&](auto type) {
    using T = decltype(type);
    const auto swap_views = [&](auto x, auto y) {
      return only({"Kokkos Kernels swap",
                   [x, y](const Queue& queue) { KokkosBlas::swap(queue.exec(), x, y); },
                   operands.moved_bytes});
    };
    T* x = reinterpret_cast<T*>(operands.x);
    T* y = reinterpret_cast<T*>(operands.y);
    if (operands.incx == 1 && operands.incy == 1)
      return swap_views(Vector<T>(x, operands.n), Vector<T>(y, operands.n));
    using Strided = Kokkos::View<T*, Kokkos::LayoutStride, DeviceSpace>;
    return swap_views(Strided(x, Kokkos::LayoutStride(operands.n, operands.incx)),
                      Strided(y, Kokkos::LayoutStride(operands.n, operands.incy)));
  });
#else
  throw Skip("Kokkos Kernels has a swap only from version 4.0");
#endif
}

}  // namespace

void add_kokkos_kernels() {
  Peers<SpmvOperands>::all().add(Contender::kokkos_kernels, kokkos_kernels_products);
  Peers<SpmvOperands>::all().add(Contender::kokkos_kernels, kokkos_kernels_block_products);
  Peers<SwapOperands>::all().add(Contender::kokkos_kernels, kokkos_kernels_swap);
}

}  // namespace minimove::driver
