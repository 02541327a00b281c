#include "bench/host/kokkos_flags.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <thread>

#include "common/support/errors.hpp"

namespace minimove::driver {
namespace {

struct NumericSetting {
  Names flags;
  const char* variable;
  int least, most;
  bool takes_list = false;
};

/// Kokkos's OpenMP back end keeps its threads in a table of 512.
int most_threads() { return std::max(512, static_cast<int>(std::thread::hardware_concurrency())); }

void check_number(const std::string& name, std::string_view text, const NumericSetting& setting) {
  const std::string_view first = setting.takes_list ? text.substr(0, text.find(',')) : text;
  int number = 0;
  const auto [end, error] = std::from_chars(first.data(), first.data() + first.size(), number);
  if (error != std::errc() || end != first.data() + first.size() || number < setting.least ||
      number > setting.most) {
    throw InputError(Location(name), fmt::format("{} is not a whole number from {} to {}", quote(text),
                                                 setting.least, setting.most));
  }
}

}  // namespace

void check_kokkos_settings(const Names& flags) {
  const NumericSetting settings[] = {
      {{"--kokkos-num-threads", "--kokkos-threads"}, "KOKKOS_NUM_THREADS", 1, most_threads()},
      {{"--kokkos-device-id", "--kokkos-device"}, "KOKKOS_DEVICE_ID", 0, INT_MAX},
      {{"--kokkos-num-devices", "--kokkos-ndevices"}, "KOKKOS_NUM_DEVICES", 1, INT_MAX, true},
      {{"--kokkos-numa"}, "KOKKOS_NUMA", 0, INT_MAX}};
  for (const NumericSetting& setting : settings) {
    if (const char* value = std::getenv(setting.variable)) check_number(setting.variable, value, setting);
    for (const std::string& flag : flags) {
      const std::string name = flag.substr(0, flag.find('='));
      if (!contains(setting.flags, name)) continue;
      if (name == flag) throw InputError(Location(name), fmt::format("needs a value, as in {}=1", name));
      check_number(name, std::string_view(flag).substr(name.size() + 1), setting);
    }
  }
  // OpenMP has its own way with a value that is no number.
  const char* openmp = std::getenv("OMP_NUM_THREADS");
  if (openmp != nullptr && std::strtol(openmp, nullptr, 10) > most_threads())
    check_number("OMP_NUM_THREADS", openmp, settings[0]);
}

Names without_device_choice(Names flags) {
  const auto picks_gpu = [](const std::string& flag) { return flag.find("device") < flag.find('='); };
  flags.erase(std::remove_if(flags.begin(), flags.end(), picks_gpu), flags.end());
  std::sort(flags.begin(), flags.end());
  return flags;
}

}  // namespace minimove::driver
