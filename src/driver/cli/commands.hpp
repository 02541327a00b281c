// The subcommands, apart from how their flags are parsed. Each returns the exit status.
#pragma once

#include "driver/run/collector.hpp"
#include "driver/run/runner.hpp"

namespace minimove::driver {

/// What every subcommand that starts Kokkos is given.
struct Invocation {
  Names kokkos_flags;
  Tamper tamper;
};

/// The whole program.
int driver_main(int argc, char** argv, const Tamper& tamper = {});

int run_command(const DeckOptions& decks, const RunOptions& options, bool dry_run,
                const Invocation& invocation);
int info_command(bool ceiling, const Invocation& invocation);
int audit_command(const std::string& path);
int compare_command(const std::string& reference, const std::string& fresh, double tolerance_percent);
int rocblas_bench_command(const Names& arguments, Invocation invocation);
int rocsparse_bench_command(const Names& arguments, Invocation invocation);

/// Calls `work`. An exception becomes its exit status, with its text in `message`.
int status_of(const std::function<int()>& work, std::string& message);

}  // namespace minimove::driver
