// What the name of a file says about the matrix in it.
#pragma once

#include <string>

namespace minimove::driver {

/// Whether it ends as a matrix file or an archive does, compressed or not.
bool has_matrix_ending(const std::string& path);

/// In lower case, and apart from that of a compression: "a.CSR.gz" gives ".csr".
std::string ending_of(const std::string& path);

/// Without the folder and those endings: "HB/bcsstk13.tar.gz" gives "bcsstk13".
std::string matrix_name(const std::string& path);

/// Whether it is NAME/NAME.mtx, which is where SuiteSparse puts the matrix among its vectors and notes.
bool is_main_matrix(const std::string& path);

/// Whether its name starts with a dot, as do the resource forks that macOS adds to archives.
bool is_hidden(const std::string& path);

}  // namespace minimove::driver
