#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scatter.h>
#include <cub/device/device_radix_sort.cuh>

#include "bench/kernels/peers/sorting.hpp"

namespace minimove::driver {
namespace {

Candidates thrust_inversions(const InversionOperands& operands) {
  return with_index_type(operands.precision, [&](auto type) {
    using I = decltype(type);
    return only({"Thrust scatter", [operands](const Queue&) {
                   const thrust::counting_iterator<I> first(operands.base);
                   thrust::scatter(thrust::cuda::par_nosync.on(static_cast<cudaStream_t>(device::stream())),
                                   first, first + operands.n, reinterpret_cast<const I*>(operands.p),
                                   reinterpret_cast<I*>(operands.q) - operands.base);
                 }});
  });
}

Candidates cub_inversions(const InversionOperands& operands) {
  return inversion_by_sorting(
      "CUB radix sort", operands,
      [](void* buffer, size_t& bytes, auto p, auto sorted, auto places, auto q, auto n, int bits) {
        const cudaError_t status = cub::DeviceRadixSort::SortPairs(
            buffer, bytes, p, sorted, places, q, n, 0, bits, static_cast<cudaStream_t>(device::stream()));
        if (status != cudaSuccess)
          throw std::runtime_error(fmt::format("CUB: {}", cudaGetErrorString(status)));
      });
}

}  // namespace

void add_thrust() {
  Peers<InversionOperands>::all().add(Contender::vendor, cub_inversions);
  Peers<InversionOperands>::all().add(Contender::vendor, thrust_inversions);
}

}  // namespace minimove::driver
