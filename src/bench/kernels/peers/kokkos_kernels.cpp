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

template <class T>
struct KernelsProduct {
  using Matrix = KokkosSparse::CrsMatrix<T, int, Kokkos::Device<Exec, DeviceSpace>, void, int>;

  explicit KernelsProduct(const SpmvOperands& operands)
      : csr(upload_csr(operands)),
        mode(operands.trans == Trans::n   ? "N"
             : operands.trans == Trans::t ? "T"
                                          : "H"),
        alpha(scalar_of<T>(operands.alpha)),
        beta(scalar_of<T>(operands.beta)) {
    const MatrixShape& shape = operands.a.shape;
    const bool plain = operands.trans == Trans::n;
    x = Vector<T>(reinterpret_cast<T*>(operands.x), plain ? shape.cols : shape.rows);
    y = Vector<T>(reinterpret_cast<T*>(operands.y), plain ? shape.rows : shape.cols);
    a = Matrix("minimove::peer", shape.rows, shape.cols, shape.nnz,
               typename Matrix::values_type(reinterpret_cast<T*>(csr.values.get()), shape.nnz),
               typename Matrix::row_map_type(csr.first_data(), shape.rows + 1),
               typename Matrix::index_type(csr.column_data(), shape.nnz));
  }

  PeerMatrix csr;
  const char* mode;
  T alpha, beta;
  Matrix a;
  Vector<T> x, y;
};

#if KOKKOS_VERSION >= 40300

template <class T>
Candidates kernels_products(const SpmvOperands& operands) {
  const auto with = [operands](const char* name, KokkosSparse::SPMVAlgorithm algorithm) {
    return [=] {
      using Handle = KokkosSparse::SPMVHandle<Exec, typename KernelsProduct<T>::Matrix, Vector<T>, Vector<T>>;
      const auto p = std::make_shared<KernelsProduct<T>>(operands);
      const auto handle = std::make_shared<Handle>(algorithm);
      return peer_product(name, operands, p->csr.bytes, [p, handle](const Queue& queue) {
        KokkosSparse::spmv(queue.exec(), handle.get(), p->mode, p->alpha, p->a, p->x, p->beta, p->y);
      });
    };
  };
  return {with("Kokkos Kernels default", KokkosSparse::SPMV_DEFAULT),
          with("Kokkos Kernels merge path", KokkosSparse::SPMV_MERGE_PATH)};
}

#else

template <class T>
Candidates kernels_products(const SpmvOperands& operands) {
  const auto with = [operands](const char* name, bool balanced) {
    return [=] {
      const auto p = std::make_shared<KernelsProduct<T>>(operands);
      // With these blocks the OpenMP path shares the rows out by their entries.
      if (balanced) p->a.graph.create_block_partitioning(Exec().concurrency());
      return peer_product(name, operands, p->csr.bytes, [p](const Queue&) {
        KokkosSparse::spmv(p->mode, p->alpha, p->a, p->x, p->beta, p->y);
      });
    };
  };
  Candidates candidates{with("Kokkos Kernels default", false)};
  if (!on_gpu) candidates.emplace_back(with("Kokkos Kernels balanced blocks", true));
  return candidates;
}

#endif

Candidates kokkos_kernels_products(const SpmvOperands& operands) {
  return with_library_type(operands.precision,
                           [&](auto type) { return kernels_products<decltype(type)>(operands); });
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
  Peers<SwapOperands>::all().add(Contender::kokkos_kernels, kokkos_kernels_swap);
}

}  // namespace minimove::driver
