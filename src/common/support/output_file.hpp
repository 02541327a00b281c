#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace minimove::driver {

/// Throws InputError unless write_file could write here. Changes nothing.
void require_writable(const std::string& path);

/// Writes beside `path` and renames, so that `path` is always either as it was or whole. It keeps its mode,
/// and a symbolic link is followed. A stream is written in place. Throws MachineError.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Whether the path is a device, a pipe or a descriptor such as /dev/fd/3, which cannot be written twice.
bool is_stream(const std::string& path);

/// One spelling for all the names of a file, whether or not it exists.
std::string canonical_path(const std::string& path);

/// How an output names an input, so that the two can be moved together.
std::string path_from(const std::string& output, const std::string& input);

/// A hidden file of ours beside the one that `path` leads to: ".NAME.ENDING".
std::string companion_path(const std::string& path, const std::string& ending);

}  // namespace minimove::driver
