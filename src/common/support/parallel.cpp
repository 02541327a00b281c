#include "common/support/parallel.hpp"

#include <algorithm>

#ifdef _OPENMP
#include <omp.h>
#endif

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

std::vector<int> openmp_place_cpus() {
  std::vector<int> cpus;
#ifdef _OPENMP
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const size_t first = cpus.size();
    cpus.resize(first + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data() + first);
  }
#endif
  return cpus;
}

}  // namespace minimove::driver
