// The messages of a joint case, over MPI.
#pragma once

#include <mutex>

#include "bench/ranks/coordinator.hpp"

namespace minimove::driver {

/// How a team reaches the Coordinator.
struct Liaison {
  std::mutex& mpi;  ///< Held for each call of MPI.
  double timeout;
  std::function<void(Message, const std::string&)> tell;
  /// Calls the function while it waits.
  std::function<Release(Message, const std::function<void()>&)> attend;
  /// The next that has come, if any has.
  std::function<std::optional<Notice>()> notice;
};

/// Every rank calls it. The team must end before MPI does.
std::unique_ptr<Team> make_mpi_team(size_t rank, Names hosts, Liaison liaison);

}  // namespace minimove::driver
