#include "bench/kernels/launch.hpp"

#include "bench/kernels/library.hpp"
#include "minimove/core/tuning.hpp"

namespace minimove::driver {
namespace {

Method& method_in_use() {
  static Method method;
  return method;
}

template <class Make>
void replace_method(const Location& where, const Make& make) {
  try {
    method_in_use() = make();
  } catch (const Error& error) {
    const std::string message = error.what();
    throw InputError(where, one_line(message.substr(message.find(": ") + 2)));
  }
}

}  // namespace

Method library_method(Contender variant) {
  if (is_peer(variant)) throw NoPeer("there is no " + name_of(variant) + " peer for this case");
  if (variant == Contender::baseline) return Variant::baseline;
  if (!has_tuned)
    throw Skip(fmt::format("this build for {} has only the baseline tier, in plain Kokkos", Exec::name()));
  if (variant == Contender::tuned) return method_in_use();
  if (on_gpu && (variant == Contender::gpu32 ? 32 : 64) != hardware_lanes)
    throw Skip(fmt::format("this GPU has {} lanes", hardware_lanes));
  return variant == Contender::gpu32 ? Variant::gpu32 : Variant::gpu64;
}

LaunchTuning launch_in_use() {
  const Tuning tuning = tuning_of(device::queue().exec(), method_in_use());
  return {tuning.device, tuning.build, tuning.parameters};
}

void use_launch_values(const LaunchValues& values, const Location& where) {
  replace_method(where, [&] { return with_parameters(method_in_use(), values); });
}

void use_tuning(const LaunchTuning& tuning, const Location& where) {
  replace_method(where, [&] {
    return tuned_method(device::queue().exec(), {tuning.device, tuning.build, tuning.parameters});
  });
}

void check_tuning(const LaunchTuning& tuning, const Location& where) {
  replace_method(where, [&] {
    minimove::check_tuning({tuning.device, tuning.build, tuning.parameters});
    return method_in_use();
  });
}

std::vector<std::pair<std::string, std::vector<double>>> launch_choices() {
  std::vector<std::pair<std::string, std::vector<double>>> choices;
  for (const Tunable& tunable : tunables(method_in_use())) choices.emplace_back(tunable.name, tunable.values);
  return choices;
}

std::map<std::string, LaunchValues> launch_rows() { return table_rows(method_in_use()); }

}  // namespace minimove::driver
