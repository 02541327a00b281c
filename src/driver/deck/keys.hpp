// The keys of a case: how each is read from a deck, and written to a result file.
#pragma once

#include "driver/deck/yaml.hpp"
#include "driver/formats/json.hpp"
#include "driver/model/function.hpp"

namespace minimove::driver {

const Names& all_keys();

/// The keys that every function takes.
const Names& common_keys();

/// Sets one key, other than `function`, from one value.
void read_key(Case& c, const std::string& key, const Node& value);

/// The function's own keys, and those common ones that bear on what is measured and are not at their
/// defaults.
Json params_of(const Case& c);

/// The whole case, as a deck entry that reads back as the same case.
Json entry_of(const Case& c);

/// params_of, in a few words for a table.
std::string describe(const Case& c);

/// Whether two cases can share their data, because they differ only in the variant and how it is scored.
bool same_problem(const Case& a, const Case& b);

}  // namespace minimove::driver
