#include "bench/kernels/library.hpp"
#include "bench/kernels/swap/operands.hpp"

#if KOKKOS_VERSION >= 40000
#include <KokkosKernels_helpers.hpp>
// It uses those helpers, but does not include them.
#include <KokkosBlas1_swap.hpp>
#endif

namespace minimove::driver {
namespace {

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

void add_swap_kokkos_kernels() {
  Peers<SwapOperands>::all().add(Contender::kokkos_kernels, kokkos_kernels_swap);
}

}  // namespace minimove::driver
