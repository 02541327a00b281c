// The program, whether or not it was built with the bench.
#pragma once

#include <functional>
#include <map>

#include "common/support/text.hpp"

namespace CLI {
class App;
}

namespace minimove::driver {

/// What each subcommand does once its flags are parsed. That returns the exit status.
using Actions = std::map<const CLI::App*, std::function<int()>>;

/// Runs a subcommand: one of the judge's, or one that `add_bench_commands` adds.
int parse_and_run(Names arguments, const std::function<void(CLI::App&, Actions&)>& add_bench_commands);

/// Calls `work`. An exception becomes its exit status, with its text in `message`.
int status_of(const std::function<int()>& work, std::string& message);

/// The whole of main(): prints what `work` throws, and fails if the standard output was lost.
int as_main(const std::function<int()>& work);

}  // namespace minimove::driver
