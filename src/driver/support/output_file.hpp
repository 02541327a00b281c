#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace minimove::driver {

/// Throws InputError unless write_file could write here. Changes nothing.
void require_writable(const std::string& path);

/// Writes beside `path` and renames, so that `path` is always either as it was or whole.
/// A device or a pipe is written in place. Throws MachineError.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Whether the path is a device or a pipe, which cannot be written twice.
bool is_stream(const std::string& path);

/// One spelling for all the names of a file, whether or not it exists.
std::string canonical_path(const std::string& path);

}  // namespace minimove::driver
