#pragma once

#include "driver/model/function.hpp"

namespace minimove::driver {

/// Every function that a deck can name. The first call also enters the peers.
const Registry& registry();

/// The kernel that a function of the registry belongs to, such as "transfer".
std::string kernel_of(const Function& function);

/// Whether the library or the C++ runtime threw this for want of memory.
bool is_out_of_memory(const std::exception& error);

}  // namespace minimove::driver
