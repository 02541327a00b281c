#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scatter.h>

#include "bench/kernels/peers.hpp"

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

}  // namespace

void add_thrust() { Peers<InversionOperands>::all().add(Contender::vendor, thrust_inversions); }

}  // namespace minimove::driver
