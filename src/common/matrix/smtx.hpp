#pragma once

#include "common/matrix/entries.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {

/// The pattern of a pruned neural network's layer, as text: rows, columns and entries, the row pointers, and
/// the columns from 0. With `blocks` it is a .bsmtx file: a block's rows and columns follow the sizes, and
/// the pointers and columns count blocks. Throws InputError.
Entries read_smtx(InputFile& file, bool blocks);

}  // namespace minimove::driver
