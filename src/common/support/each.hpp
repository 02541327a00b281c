#pragma once

#include <algorithm>
#include <exception>

#include "common/support/parallel.hpp"

namespace minimove::driver {

/// As parallel_pieces, for work that may throw. The exception of the lowest index comes through.
inline void for_each_in_parallel(size_t count, std::int64_t grain, const std::function<void(size_t)>& work) {
  std::vector<std::exception_ptr> faults(count);
  parallel_pieces(static_cast<std::int64_t>(count), grain, [&](size_t begin, size_t end) {
    try {
      for (size_t i = begin; i < end; ++i) work(i);
    } catch (...) {
      faults[begin] = std::current_exception();
    }
  });
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

/// Hands `make(0)`, `make(1)` and so on to `take`, in order. Only a batch of them is held at once.
template <class Make, class Take>
void make_in_parallel(size_t count, size_t grain, const Make& make, const Take& take) {
  const size_t batch = 64 * grain;
  for (size_t first = 0; first < count; first += batch) {
    std::vector<decltype(make(first))> made(std::min(batch, count - first));
    for_each_in_parallel(made.size(), static_cast<std::int64_t>(grain),
                         [&](size_t i) { made[i] = make(first + i); });
    for (auto& item : made) take(std::move(item));
  }
}

}  // namespace minimove::driver
