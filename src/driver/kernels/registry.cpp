#include "driver/kernels/registry.hpp"

// One line for each case file. Each defines add_NAME_functions(Registry&).
#define MINIMOVE_CASE_FILES(FILE) \
  FILE(transfer)                  \
  FILE(swap)                      \
  FILE(hybmv)                     \
  FILE(conversion)                \
  FILE(permutation)

namespace minimove::driver {

#define MINIMOVE_DECLARE_CASE_FILE(name) void add_##name##_functions(Registry&);
MINIMOVE_CASE_FILES(MINIMOVE_DECLARE_CASE_FILE)

const Registry& registry() {
  static const Registry functions = [] {
    Registry all;
#define MINIMOVE_ADD_CASE_FILE(name) add_##name##_functions(all);
    MINIMOVE_CASE_FILES(MINIMOVE_ADD_CASE_FILE)
    return all;
  }();
  return functions;
}

}  // namespace minimove::driver
