// What the deck reader, the runner and the audit know of a function. functions/ fills these in.
#pragma once

#include "common/model/case.hpp"

namespace minimove::driver {

/// Which measured rate bounds a function on a GPU. both_ways is one after the other, and duplex both at once.
/// None is measured for a link between ranks.
enum class Ceiling { device, to_device, to_host, both_ways, duplex, none };

struct Function {
  std::string name;
  std::string kernel;  ///< That it belongs to, such as "transfer".
  AnyParameters defaults;
  bool sizable = false;  ///< It takes `memory_share` and `cache_multiple`.
  Ceiling ceiling = Ceiling::device;
  bool takes_indices = false;  ///< Its precision is i32 or i64.
  bool must_run = false;       ///< A machine that cannot run a case of it fails that case.
  bool distributable = false;  ///< It takes `distributed` and `entries_per_rank`.

  bool is_transfer() const { return ceiling != Ceiling::device && ceiling != Ceiling::none; }
};

/// A case of the function, with every key at its default.
inline Case default_case(const Function& function) {
  Case c{&function, function.defaults};
  if (function.takes_indices) c.precision = Precision::i32;
  return c;
}

/// Every function that a deck can name.
const std::vector<Function>& registry();

/// For complete(): a count that must be given.
inline void require_count(const std::string& key, int64_t value, int64_t least, int64_t most = INT64_MAX) {
  if (value == unset) throw KeyError(key, fmt::format("'{}' is missing", key));
  if (value < least || value > most) throw KeyError(key, out_of_range_text(key, value, least, most));
}

/// For complete(): arrays this large cannot be addressed, so no machine could run the case.
inline void require_addressable(const char* key, double bytes) {
  if (bytes >= 0x1p62)
    throw KeyError(key, fmt::format("the arrays would take {:g} bytes, which overflows 64-bit sizes", bytes));
}

/// For complete(): n must be given, unless the machine sets it.
inline void require_n(const Case& c, int64_t n, int64_t least) {
  if (!c.sized_by_machine()) return require_count("n", n, least);
  if (n != unset) throw KeyError("n", "'n' cannot stand beside memory_share or cache_multiple, which set it");
}

}  // namespace minimove::driver
