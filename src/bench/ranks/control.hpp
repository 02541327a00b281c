// The control channel: how a rank reaches the log of the run, by a plain call or over MPI.
#pragma once

#include "bench/host/host.hpp"
#include "bench/ranks/coordinator.hpp"

namespace minimove::driver {

class Control {
 public:
  virtual ~Control() = default;

  /// The host of every rank.
  Names hosts;
  /// The CPUs of each rank on this host, by local rank.
  std::vector<Cpus> neighbours{host::granted_cpus()};
  int rank = 0, local_rank = 0;
  int local_ranks() const { return static_cast<int>(neighbours.size()); }
  bool alone = false;  ///< No coordinator waits to hear from this rank.

  /// Every rank calls this with how its preparations went. The first that failed prints its message, and
  /// all get that one's status.
  virtual int agree(int status, const std::string& message) = 0;

  /// Every rank calls this, and gets what rank 0 gave.
  virtual std::string broadcast(std::string bytes) = 0;

  /// Rank 0 hands over its log, and the others null.
  virtual void open(std::unique_ptr<RunLog> log) = 0;

  /// As RunLog::welcome.
  virtual Welcome join(const System& system) = 0;

  /// Waits for every rank that is still alive, and for the result file to catch up. Meanwhile it calls `load`
  /// again and again, if there is one. What that throws is thrown once the meeting is over.
  virtual void meet(const std::function<void()>& load) = 0;

  /// As meet(), for as many meetings as the other ranks hold before they call this too.
  virtual void wait_for_all(const std::function<void()>& load) = 0;

  /// For joint cases, from join() on.
  virtual Team& team() = 0;

  virtual void submit(const Report& report) = 0;

  /// A meeting at the end of the deck, which says whether to go through it again.
  virtual bool another_pass() = 0;

  /// Ends this rank's part, with the reason if it could not go on, and returns the run's exit status.
  virtual int close(const std::string& failure) = 0;
};

/// The variable which shows that a launcher has started several ranks, as NAME=VALUE; empty if none does.
std::string evidence_of_several_ranks();

/// Over MPI if this build has MPI and a launcher started the process, and otherwise by plain calls.
/// `timeout` is the seconds for which a rank may be silent.
std::unique_ptr<Control> make_control(double timeout, const Names& kokkos_flags);

/// `evidence` is the variable which shows that the launcher started several ranks, if one does.
std::unique_ptr<Control> make_mpi_control(const std::string& evidence, double timeout);

}  // namespace minimove::driver
