#include <filesystem>
#include <iostream>

#include "bench/cli/commands.hpp"
#include "bench/device/provenance.hpp"
#include "bench/host/kokkos_flags.hpp"
#include "bench/host/placement.hpp"
#include "bench/host/warnings.hpp"
#include "bench/kernels/launch.hpp"
#include "bench/ranks/control.hpp"
#include "bench/tune/tuner.hpp"
#include "common/results/tuning_file.hpp"
#include "common/support/output_file.hpp"
#include "common/support/signals.hpp"

namespace minimove::driver {
namespace {

/// Well past the cache, and small enough that a kernel's workloads and candidates fit together.
int64_t default_bytes(const Device& device) {
  if (!device.gpu)
    return std::min<int64_t>(std::clamp<int64_t>(4 * device.cache_bytes, 64 << 20, 256 << 20),
                             device.memory_bytes / 64);
  return std::min(std::clamp<int64_t>(6 * device.cache_bytes, 600 << 20, 1200 << 20),
                  device.memory_bytes / 40);
}

void start_from(const std::string& start) {
  const auto rows = launch_rows();
  if (const auto row = rows.find(start); row != rows.end())
    return use_launch_values(row->second, Location("--from"));
  if (!std::filesystem::exists(start)) {
    Names names;
    for (const auto& row : rows) names.push_back(row.first);
    throw InputError(Location("--from"),
                     fmt::format("{} is no file, and no row of the table; this device's rows are: {}",
                                 quote(start), join(names, ", ")));
  }
  // Another build may have other parameters.
  const TuningFile file = read_tuning_file(start);
  for (const auto& parameter : file.tuning.parameters) {
    try {
      use_launch_values({parameter}, Location(start));
    } catch (const InputError& error) {
      std::cerr << "minimove: warning: " << error.what() << "; it is left out\n";
    }
  }
}

}  // namespace

int tune_command(const TuneOptions& options, const Invocation& invocation) {
  if (const std::string evidence = evidence_of_several_ranks(); !evidence.empty())
    throw InputError("tune runs as one process, but a launcher has started several: " + one_line(evidence));
  check_kokkos_settings(invocation.kokkos_flags);
  Outputs({}).claim(options.json);
  const device::Session session(invocation.kokkos_flags, gpu_choice({host::granted_cpus()}, 0));
  Sensors sensors;
  const System system = describe_system(1, sensors);
  print_warnings(system);
  if (launch_choices().empty())
    throw MachineError("this build has only the baseline tier, so there is nothing to tune");
  if (!options.from.empty()) start_from(options.from);
  const int64_t bytes =
      options.bytes > 0 ? static_cast<int64_t>(options.bytes) : default_bytes(system.device);
  const LaunchTuning start = launch_in_use();
  std::cout << one_line("Tuning " + start.device + ", on cases of up to " +
                        bytes_text(static_cast<double>(bytes)))
            << ".\nThe value chosen is in brackets; each other one has the time that it adds." << std::endl;
  catch_stop_signals();
  Search search;
  try {
    search = search_launch_values(tuning_workloads(system.device, bytes), system.device, options.seconds,
                                  invocation.tamper,
                                  [](const std::string& line) { std::cout << line << std::endl; });
  } catch (const WrongCandidate& wrong) {
    std::cerr << "minimove: " << one_line(wrong.what()) << "; no tuning was written\n";
    return exit_wrong;
  }
  const int status = stop_signal() != 0 ? 128 + stop_signal() : exit_ok;
  if (status != exit_ok) {
    std::cerr << fmt::format("minimove: stopped by signal {}; {}\n", stop_signal(),
                             search.trials.empty()
                                 ? "no trial had ended, so no tuning was written"
                                 : "the best values so far are kept, and --from goes on from them");
    if (search.trials.empty()) return status;
  }
  LaunchTuning found = launch_in_use();
  found.partial = status != exit_ok || !search.untried.empty();
  if (search.trials.empty())
    throw MachineError("no parameter could be tried; give a smaller --size or a longer --time-limit");
  write_output(options.json, [&](std::ostream& out) { write_tuning(out, found, search.trials); });
  if (!search.untried.empty())
    std::cout << "For want of time or memory, these keep their first values: " << join(search.untried, ", ")
              << ".\n";
  if (!search.left_out.empty())
    std::cout << "These cases did not fit in memory, and were left out: " << join(search.left_out, "; ")
              << ".\n";
  const auto changed = std::count_if(found.parameters.begin(), found.parameters.end(), [&](const auto& own) {
    return start.parameters.at(own.first) != own.second;
  });
  std::cout << one_line(fmt::format("Changed {} of {} parameters. Use them with --tuning {}", changed,
                                    found.parameters.size(), options.json))
            << '\n';
  return status;
}

}  // namespace minimove::driver
