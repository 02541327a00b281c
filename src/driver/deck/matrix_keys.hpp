// The keys inside `matrix:`.
#pragma once

#include "driver/deck/yaml.hpp"
#include "driver/formats/json.hpp"
#include "driver/model/case.hpp"

namespace minimove::driver {

const Names& all_matrix_keys();

/// Whether a matrix, as written in a deck, has a use for this key.
bool matrix_takes(const Node& matrix, const std::string& key);

MatrixSpec read_matrix(const Node& node);
Json write_matrix(const MatrixSpec& spec);
std::string describe(const MatrixSpec& spec);

}  // namespace minimove::driver
