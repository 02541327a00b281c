// What the files that declare subcommands have in common.
#pragma once

#include <CLI/CLI.hpp>

#include "common/support/errors.hpp"
#include "common/support/numbers.hpp"
#include "common/support/text.hpp"
#include "judge/cli/program.hpp"

namespace minimove::driver {

struct DeckOptions;

/// -I and --matrices-dir.
void add_folder_flags(CLI::App& command, DeckOptions& decks);

/// Refuses the empty name that an unset shell variable gives.
inline std::string named(const std::string& path) { return path.empty() ? "the file's name is empty" : ""; }

/// A number that may end in one of `units`, such as 90s or 5%.
inline double quantity(const std::string& flag, const std::string& text,
                       const std::map<char, double>& units) {
  const auto unit = text.empty() ? units.end() : units.find(text.back());
  try {
    const double value =
        unit == units.end() ? parse_real(text) : unit->second * parse_real(text.substr(0, text.size() - 1));
    if (value >= 0 && value < 1e9) return value;
    throw std::invalid_argument(quote(text) + " must be from 0 to 1e9");
  } catch (const std::invalid_argument& error) {
    throw InputError(Location(flag), error.what());
  }
}

inline CLI::Option* add_quantity(CLI::App& command, const std::string& flag, double& value,
                                 const std::map<char, double>& units, const std::string& help) {
  return command.add_option_function<std::string>(
      flag, [=, &value](const std::string& text) { value = quantity(flag, text, units); }, help);
}

}  // namespace minimove::driver
