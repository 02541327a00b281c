#include "driver/kernels/registry.hpp"

// Written by cmake/Peers.cmake. It defines MINIMOVE_PEER_FILES, with one entry for each peer that was found.
#include "peer_files.hpp"

// Each of these defines add_NAME_functions(Registry&).
#define MINIMOVE_CASE_FILES(FILE) \
  FILE(transfer)                  \
  FILE(swap)                      \
  FILE(hybmv)                     \
  FILE(conversion)                \
  FILE(permutation)               \
  FILE(exchange)                  \
  FILE(memory)

namespace minimove::driver {

#define MINIMOVE_DECLARE_CASE_FILE(name) void add_##name##_functions(Registry&);
#define MINIMOVE_DECLARE_PEER_FILE(name) void add_##name();
MINIMOVE_CASE_FILES(MINIMOVE_DECLARE_CASE_FILE)
MINIMOVE_PEER_FILES(MINIMOVE_DECLARE_PEER_FILE)

const Registry& registry() {
  static const Registry functions = [] {
    Registry all;
#define MINIMOVE_ADD_CASE_FILE(name) add_##name##_functions(all);
#define MINIMOVE_ADD_PEER_FILE(name) add_##name();
    MINIMOVE_CASE_FILES(MINIMOVE_ADD_CASE_FILE)
    MINIMOVE_PEER_FILES(MINIMOVE_ADD_PEER_FILE)
    return all;
  }();
  return functions;
}

std::string kernel_of(const Function& function) {
  Registry so_far;
#define MINIMOVE_FIND_CASE_FILE(kernel) \
  add_##kernel##_functions(so_far);     \
  if (&function < registry().data() + so_far.size()) return #kernel;
  MINIMOVE_CASE_FILES(MINIMOVE_FIND_CASE_FILE)
  return function.name;
}

}  // namespace minimove::driver
