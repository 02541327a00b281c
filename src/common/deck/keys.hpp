// How the keys of a case are read from a deck.
#pragma once

#include "common/deck/yaml.hpp"
#include "common/model/settings.hpp"

namespace minimove::driver {

/// The keys that any of these functions takes.
Names key_names(const std::vector<const Function*>& functions);

/// Whether the key's values are whole numbers.
bool takes_count(const Function& function, const std::string& key);

/// A fraction or a percentage.
double read_allowance(const std::string& key, const Node& node);

/// Sets one key, other than `function`, from one value.
void read_key(Case& c, const std::string& key, const Node& value);

}  // namespace minimove::driver
