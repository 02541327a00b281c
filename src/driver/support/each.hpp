#pragma once

#include <exception>

#include "driver/support/parallel.hpp"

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

}  // namespace minimove::driver
