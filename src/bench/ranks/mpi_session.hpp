// Starting MPI and shutting it down, each within a time limit.
#pragma once

#include <future>
#include <thread>

#include "bench/ranks/control.hpp"

namespace minimove::driver {

/// Ends the process, and so the job, if it lives too long. MPI_Init, MPI_Finalize and the collectives have no
/// limit of their own.
class Watchdog {
 public:
  Watchdog(double limit, const std::string& message, int status)
      : thread_(watch, done_.get_future(), limit, message, status) {}
  ~Watchdog() {
    done_.set_value();
    thread_.join();
  }

 private:
  static void watch(std::future<void> done, double limit, const std::string& message, int status);

  std::promise<void> done_;
  std::thread thread_;
};

/// How long a rank waits for rank 0, or for MPI to start.
inline double patience_for(double timeout) { return 3 * timeout + 10; }
inline Watchdog watch_start_up(double timeout) {
  return {patience_for(timeout), "for some rank to start; if the machine is only slow, raise --timeout",
          exit_wrong};
}

/// MPI, for as long as it lives.
class MpiSession {
 public:
  /// Tells `control` its rank, its neighbours and the hosts. Throws MachineError.
  MpiSession(const std::string& evidence, double timeout, Control& control);
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

  int status = exit_ok;  ///< The run's, for a process whose MPI will not shut down.

 private:
  double timeout_;
};

}  // namespace minimove::driver
