// The subcommands, apart from how their flags are parsed. Each returns the exit status.
#pragma once

#include "bench/run/collector.hpp"
#include "bench/run/runner.hpp"
#include "judge/cli/program.hpp"

namespace minimove::driver {

/// The whole program.
int driver_main(int argc, char** argv, const Tamper& tamper = {});

int run_command(const DeckOptions& decks, RunOptions options, bool dry_run, const Invocation& invocation);
struct TuneOptions {
  std::string json, from;
  double bytes = 0;  ///< Of the large cases; 0 to suit the device.
  double seconds = 540;
};
int tune_command(const TuneOptions& options, const Invocation& invocation);

int info_command(bool ceiling, const Invocation& invocation);

}  // namespace minimove::driver
