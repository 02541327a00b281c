#pragma once

#include "common/model/case.hpp"

namespace minimove::driver {

/// Looks for the case's matrix files beside its deck, and then in `directory`, which may be empty. If an
/// optional one is in neither place, gives the case a reason to be skipped and returns false.
bool find_matrix_files(Case& c, const std::string& directory);

/// Gives the case a reason to be skipped that starts with its matrix file. The file is named as the deck
/// names it, so that the deck's hash does not depend on where it was found.
void skip_for_matrix_file(Case& c, const std::string& cause);

}  // namespace minimove::driver
