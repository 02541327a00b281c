#include "minimove/core/tuning.hpp"

#include <algorithm>
#include <sstream>

#include "minimove/core/runtime.hpp"

namespace minimove {
namespace {

std::vector<detail::TunableField> fields_of([[maybe_unused]] Method& method) {
  if constexpr (has_tuned) {
    return detail::tunable_fields(method);
  } else {
    return {};
  }
}

TunedParameters parameters_of(Method method) {
  TunedParameters parameters;
  for (const auto& [tunable, field] : fields_of(method))
    parameters[tunable.name] =
        std::visit([](const auto* value) { return static_cast<double>(*value); }, field);
  return parameters;
}

std::string this_build() { return std::string(Exec::name()) + ", " + detail::build_name(); }

std::string listed(const std::vector<double>& values) {
  std::ostringstream text;
  text.precision(16);
  for (size_t i = 0; i < values.size(); ++i) text << (i > 0 ? ", " : "") << values[i];
  return text.str();
}

}  // namespace

std::vector<Tunable> tunables(const Method& method) {
  Method copy = method;
  std::vector<Tunable> all;
  for (detail::TunableField& own : fields_of(copy)) all.push_back(std::move(own.tunable));
  return all;
}

Tuning tuning_of(const Exec& exec, const Method& method) {
  return {detail::device_model(exec), this_build(), parameters_of(method)};
}

void check_tuning(const Tuning& tuning) {
  if (tuning.build != this_build()) {
    throw InvalidValue("check_tuning", "the tuning is for the build '", tuning.build, "', but this is '",
                       this_build(), "'");
  }
  with_parameters(Method(), tuning.parameters);
}

Method tuned_method(const Exec& exec, const Tuning& tuning) {
  const char* routine = "tuned_method";
  const Method method(Variant::tuned);
  detail::require_method(routine, method);
  if (const std::string device = detail::device_model(exec); tuning.device != device)
    throw InvalidValue(routine, "the tuning is for the device '", tuning.device, "', but this is '", device,
                       "'");
  check_tuning(tuning);
  return with_parameters(method, tuning.parameters);
}

Method with_parameters(Method method, const TunedParameters& parameters) {
  const char* routine = "with_parameters";
  const std::vector<detail::TunableField> fields = fields_of(method);
  for (const auto& given : parameters) {
    const auto own = std::find_if(fields.begin(), fields.end(),
                                  [&](const auto& field) { return field.tunable.name == given.first; });
    if (own == fields.end()) throw InvalidValue(routine, "this build has no parameter '", given.first, "'");
    const std::vector<double>& values = own->tunable.values;
    if (std::find(values.begin(), values.end(), given.second) == values.end()) {
      throw InvalidValue(routine, given.first, " is ", listed({given.second}), ", but must be one of ",
                         listed(values));
    }
    std::visit([&](auto* field) { *field = static_cast<std::decay_t<decltype(*field)>>(given.second); },
               own->field);
  }
  return method;
}

std::map<std::string, TunedParameters> table_rows([[maybe_unused]] const Method& method) {
  std::map<std::string, TunedParameters> rows;
  if constexpr (has_tuned) {
    for (const auto& [name, row] : detail::table_methods(method)) rows[name] = parameters_of(row);
  }
  return rows;
}

}  // namespace minimove
