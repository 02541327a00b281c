// A case as a list of keys and values.
#pragma once

#include <optional>

#include "common/model/function.hpp"

namespace minimove::driver {

/// A label names a case, and a parameter is its function's own. A setting is shared among functions, and a
/// score bears only on the verdict. Those two are written only if they are not at their defaults, so a new
/// one leaves the hash of an older deck alone.
enum class Role { label, parameter, setting, score };
inline constexpr Role all_roles[] = {Role::label, Role::parameter, Role::setting, Role::score};

/// Bound to the fields of `c`. Parameters and settings depend on its function.
Keys keys_of(Case& c, Role role);

struct Setting {
  using Value = std::variant<int64_t, double, bool, std::string, std::complex<double>, MatrixSpec>;
  std::string_view key;
  Value value;
  Shown shown;
  std::optional<slot::File::Use> file;  ///< If the value is a path.
};
using Settings = std::vector<Setting>;

/// The function's own keys, and those common ones that bear on what is measured and are not at their
/// defaults.
Settings params_of(const Case& c);

/// The whole case but its function: as a deck entry, it reads back as the same case.
Settings entry_of(const Case& c);

/// A value for people to read.
std::string describe(const Setting::Value& value);

/// params_of, in a few words for a table.
std::string describe(const Case& c);

/// Whether two cases can share their data, because they differ only in the variant and how it is scored.
bool same_problem(const Case& a, const Case& b);

/// One past the last case that differs from case `first` only in its variant.
size_t end_of_variants(const std::vector<Case>& cases, size_t first);

/// The first and one past the last of the variants that case `index` is among.
std::pair<size_t, size_t> variants_around(const std::vector<Case>& cases, size_t index);

/// The files that a case reads, or those that it writes, as the deck names them.
Names files_of(const Case& c, slot::File::Use use);

}  // namespace minimove::driver
