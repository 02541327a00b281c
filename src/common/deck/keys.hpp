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

Precision read_precision(const Node& node);

/// Sets one of the case's keys, other than `function`, from one value.
void read_key(Case& c, const std::string& key, const Node& value);

/// The keys inside `matrix:`.
const Names& all_matrix_keys();

/// Whether a matrix, as written in a deck, has a use for this key.
bool matrix_takes(const Node& matrix, const std::string& key);

MatrixSpec read_matrix(const Node& node);

}  // namespace minimove::driver
