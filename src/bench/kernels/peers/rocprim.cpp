#include <cstring>
#include <rocprim/device/device_radix_sort.hpp>

#include "bench/kernels/peers/sorting.hpp"

namespace minimove::driver {
namespace {

Candidates rocprim_inversions(const InversionOperands& operands) {
  return inversion_by_sorting(
      "rocPRIM radix sort", operands,
      [](void* buffer, size_t& bytes, auto p, auto sorted, auto places, auto q, auto n, int bits) {
        const hipError_t status = rocprim::radix_sort_pairs(buffer, bytes, p, sorted, places, q, n, 0, bits,
                                                            static_cast<hipStream_t>(device::stream()));
        if (status != hipSuccess)
          throw std::runtime_error(fmt::format("rocPRIM: {}", hipGetErrorString(status)));
      });
}

}  // namespace

void add_rocprim() { Peers<InversionOperands>::all().add(Contender::vendor, rocprim_inversions); }

}  // namespace minimove::driver
