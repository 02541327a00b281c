// The keys inside `matrix:`.
#pragma once

#include "common/deck/yaml.hpp"
#include "common/model/matrix.hpp"

namespace minimove::driver {

const Names& all_matrix_keys();

/// Whether a matrix, as written in a deck, has a use for this key.
bool matrix_takes(const Node& matrix, const std::string& key);

MatrixSpec read_matrix(const Node& node);

}  // namespace minimove::driver
