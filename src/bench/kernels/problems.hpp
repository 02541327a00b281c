// From a case to its data on the device.
#pragma once

#include "bench/device/problem.hpp"
#include "common/functions/checks.hpp"

namespace minimove::driver {

/// Makes the data of any case. For a joint case, every rank calls it, and gets its part.
std::unique_ptr<Problem> make_problem(const Case& c);

// The same for the cases of one kernel.
std::unique_ptr<Problem> make_transfer(const Case& c);
std::unique_ptr<Problem> make_swap(const Case& c);
std::unique_ptr<Problem> make_product(const Case& c);
std::unique_ptr<Problem> make_conversion(const Case& c);
std::unique_ptr<Problem> make_permutation(const Case& c);
std::unique_ptr<Problem> make_exchange(const Case& c);
std::unique_ptr<Problem> make_memory_check(const Case& c);

/// Whether the library or the C++ runtime threw this for want of memory.
bool is_out_of_memory(const std::exception& error);

}  // namespace minimove::driver
