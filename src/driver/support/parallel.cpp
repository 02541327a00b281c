#include "driver/support/parallel.hpp"

#include <algorithm>

namespace minimove::driver {

void parallel_shares(std::int64_t count, const RangeWork& work) {
  constexpr std::int64_t grain = 16384;
#pragma omp parallel for schedule(static) if (count > 4 * grain)
  for (std::int64_t begin = 0; begin < count; begin += grain) work(begin, std::min(count, begin + grain));
}

void parallel_pieces(std::int64_t count, std::int64_t grain, const RangeWork& work) {
#pragma omp parallel for schedule(dynamic) if (count > 4 * grain)
  for (std::int64_t begin = 0; begin < count; begin += grain) work(begin, std::min(count, begin + grain));
}

}  // namespace minimove::driver
