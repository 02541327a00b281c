// rocblas-bench and rocsparse-bench, and what they share. Their flags fill in an upstream test, which then
// takes the same road as one from a deck.
#pragma once

#include "bench/run/runner.hpp"
#include "common/deck/rocm.hpp"

namespace minimove::driver {

/// Each takes the words after its name, and returns the exit status.
int rocblas_bench_command(const Names& arguments, const Invocation& invocation);
int rocsparse_bench_command(const Names& arguments, Invocation invocation);

struct BenchFlag {
  Names names;          ///< The long one last.
  const char* initial;  ///< The default, or null for none.
  const char* help;
  bool takes_value = true;
  bool idle = false;
};

/// Adds upstream's flags that bear only on other functions: those that take a value, and those that do not.
/// Each list has spaces between its names.
std::vector<BenchFlag> with_idle_flags(std::vector<BenchFlag> flags, const char* valued,
                                       const char* switches);

/// The flags of one command line, by their long names.
class BenchFlags {
 public:
  /// Refuses, by name, any flag that is not in `known`. Not CLI11: values here may begin with '-', and the
  /// sweeps must rewrite the command line word by word.
  BenchFlags(const std::vector<BenchFlag>& known, const Names& arguments);

  bool given(const std::string& flag) const { return given_.count(flag) != 0; }

  /// The value given, or else the default.
  NodePtr value(const std::string& flag) const;
  std::string text(const std::string& flag) const { return value(flag)->text; }
  int64_t integer(const std::string& flag, int64_t least, int64_t most = INT64_MAX) const;

  /// Those that were given, and have no effect.
  Names idle() const;

  void print_help(const std::string& command) const;

 private:
  const std::vector<BenchFlag>& known_;
  std::map<std::string, NodePtr> given_;
};

/// The cases of upstream tests, checked and ready to run. A bad size is a test of the status if it comes
/// from a deck, and a mistake if it comes from flags. `matrix_file`, if given, is the matrix.
std::vector<Case> bench_cases(const std::vector<RocmTest>& tests, const std::string& variant, bool from_deck,
                              const std::string& matrix_file = "");

/// One of the processes of --parallel_devices.
struct DeviceSeat {
  int device = 0, devices = 1;
  /// The first call waits until every other process has called it or ended.
  std::function<void()> meet = [] {};
};

/// Calls `work` in `devices` new processes at once, and prints their standard outputs in order. Each of them
/// returns what `work` does, and must then end. The caller's own process returns the worst of their statuses.
/// Kokkos must not have started. Throws std::system_error.
int on_each_device(int devices, const std::function<int(const DeviceSeat&)>& work);

/// Kokkos on one device, for running cases one by one.
class Bench {
 public:
  Bench(Invocation invocation, const BenchFlags& flags, const DeviceSeat& seat = {});

  /// Says on the error stream why a case did not run, and keeps the worst status.
  Result run(const Case& c);

  /// As for `minimove run`: 3 if nothing ran.
  int exit_status() const { return failed_ ? exit_wrong : ran_ ? exit_ok : exit_cannot_run; }

  const System& system() const { return system_; }

 private:
  device::Session session_;
  Sensors sensors_;
  System system_;
  Runner runner_;
  std::function<void()> meet_;
  bool ran_ = false, failed_ = false;
};

}  // namespace minimove::driver
