// Launch parameters that were measured where the program runs, as `minimove tune` finds them.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "minimove/core/method.hpp"

namespace minimove {

using TunedParameters = std::map<std::string, double>;

/// A value for each parameter, and what they were measured on.
struct Tuning {
  std::string device, build;
  TunedParameters parameters;
};

/// One of a Method's shapes or thresholds.
struct Tunable {
  std::string name;            ///< It begins with its kernel: swap, transfer, inversion or product.
  std::vector<double> values;  ///< All that a tuning may give it, rising. Each gives right results.
};

/// Those that bear on a method's processor. A build without the tuned tier has none.
std::vector<Tunable> tunables(const Method& method = {});

/// A method's parameters, with the names of this build and of the device that `exec` runs on.
Tuning tuning_of(const Exec& exec, const Method& method = {});

/// Throws InvalidValue, naming both, if a tuning is for another build, and as with_parameters does. It needs
/// no device.
void check_tuning(const Tuning& tuning);

/// The tuned method with a tuning's parameters. Throws InvalidValue, naming both, if the tuning is for
/// another device, and as check_tuning does.
Method tuned_method(const Exec& exec, const Tuning& tuning);

/// `method` with some parameters changed. Throws InvalidValue for a name or a value that tunables() lacks.
Method with_parameters(Method method, const TunedParameters& parameters);

/// The rows of the built-in table that suit a method's processor, by name.
std::map<std::string, TunedParameters> table_rows(const Method& method = {});

/// A tuning from the file that `minimove tune` writes, as parsed by nlohmann/json or a library like it.
template <class Json>
Tuning tuning_from_json(const Json& file) {
  return {file.at("device").template get<std::string>(), file.at("build").template get<std::string>(),
          file.at("parameters").template get<TunedParameters>()};
}

namespace detail {

struct TunableField {
  Tunable tunable;
  std::variant<int64_t*, double*> field;
};

// The tuned tier defines these two, and the build system the third.
std::vector<TunableField> tunable_fields(Method& method);
std::map<std::string, Method> table_methods(const Method& method);
const char* build_name();

}  // namespace detail
}  // namespace minimove
