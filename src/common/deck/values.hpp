// Typed values from nodes. Each function throws an InputError that names `key`, the line and the cause.
#pragma once

#include <cstdint>

#include "common/deck/yaml.hpp"

namespace minimove::driver {

const std::string& read_text(const std::string& key, const Node& node);
/// Text that will go into result files, without the blanks around it.
std::string read_utf8(const std::string& key, const Node& node);
/// For the name of a file, which the system would cut short there.
void refuse_nul(const std::string& key, std::string_view name, const Location& where);
/// The name of a file, as read_utf8 gives it.
std::string read_path(const std::string& key, const Node& node);
std::int64_t read_integer(const std::string& key, const Node& node);
std::int64_t read_count(const std::string& key, const Node& node, std::int64_t least,
                        std::int64_t most = INT64_MAX);
double read_real(const std::string& key, const Node& node);
/// A number or a percentage.
double read_share(const std::string& key, const Node& node);
bool read_flag(const std::string& key, const Node& node);

/// The index of the node's text in `names`, whatever its letter case, and with '-' and '_' alike.
size_t read_choice(const std::string& key, const Node& node, const Names& names);

/// The form in which names are compared.
std::string folded(std::string_view name);

/// A copy of a map with its keys folded. Refuses a key that is repeated or not in `valid`.
Node checked_map(const std::string& what, const Node& node, const Names& valid);

}  // namespace minimove::driver
