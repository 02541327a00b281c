#include "judge/output/info.hpp"

#include "common/results/system.hpp"

namespace minimove::driver {
namespace {

void print_fields(std::ostream& out, const Json& fields, const std::string& prefix) {
  for (const auto& [key, value] : fields.items()) {
    if (value.is_object()) {
      print_fields(out, value, prefix + key + ".");
    } else {
      out << fmt::format("{:<28} ", (prefix + key))
          << (value.is_string() ? value.get<std::string>() : dump(value)) << '\n';
    }
  }
}

}  // namespace

void print_info(std::ostream& out, const System& system,
                const std::vector<std::pair<std::string, std::string>>& more) {
  Json fields = encode(system);
  fields.erase("warnings");
  if (system.ceilings.copy == 0) fields.erase("copy_gbytes_per_s");
  for (const auto& [name, text] : more) fields[name] = text;
  print_fields(out, fields, "");
}

}  // namespace minimove::driver
