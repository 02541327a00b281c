#include "bench/kernels/problems.hpp"
#include "peer_files.hpp"

#include <map>

namespace minimove::driver {

// cmake/Peers.cmake writes the list of the peers that were found. Each one's file defines add_NAME().
#define MINIMOVE_DECLARE_PEER(name) void add_##name();
#define MINIMOVE_ADD_PEER(name) add_##name();
MINIMOVE_PEER_FILES(MINIMOVE_DECLARE_PEER)

std::unique_ptr<Problem> make_problem(const Case& c) {
  static const auto makers = [] {
    MINIMOVE_PEER_FILES(MINIMOVE_ADD_PEER)
    return std::map<std::string, decltype(&make_swap)>{
        {"transfer", make_transfer},       {"swap", make_swap},
        {"hybmv", make_product},           {"conversion", make_conversion},
        {"permutation", make_permutation}, {"exchange", make_exchange},
        {"memory", make_memory_check}};
  }();
  return makers.at(c.function->kernel)(c);
}

}  // namespace minimove::driver
