// What the deck reader, the runner and the audit know of a function. The case files fill these in.
#pragma once

#include <memory>

#include "driver/model/case.hpp"
#include "driver/support/text.hpp"

namespace minimove::driver {

class Problem;

/// A value that its function cannot take. The deck reader adds the key's file and line.
struct KeyError : std::runtime_error {
  KeyError(std::string name, const std::string& cause) : std::runtime_error(cause), key(std::move(name)) {}
  std::string key;
};

/// One call's work, the same for every variant and machine, and the memory that running it takes.
struct Work {
  double bytes = 0;
  double flops = 0;
  double working_set = 0;
  double device_bytes = 0;
  double host_bytes = 0;
};

/// Which measured copy rate bounds a function on a GPU.
enum class Ceiling { device, to_device, to_host, both_ways };

struct Function {
  std::string name;
  Names keys;  ///< Beside those that every function takes.
  /// Fills in the defaults that follow from other keys, and throws KeyError. Reads no file.
  void (*complete)(Case&);
  /// Reads the case's input files, and throws KeyError or InputError. May be null.
  void (*check_files)(Case&);
  Work (*work)(const Case&, const MatrixShape&);
  std::unique_ptr<Problem> (*make)(const Case&);
  Ceiling ceiling = Ceiling::device;
  bool takes_indices = false;  ///< Its precision is i32 or i64.
};

using Registry = std::vector<Function>;

/// For complete(): a count that must be given and be at least `least`.
inline void require_at_least(const char* key, int64_t value, int64_t least) {
  if (value == unset) throw KeyError(key, fmt::format("'{}' is missing", key));
  if (value < least)
    throw KeyError(key, fmt::format("'{}' is {}, but must be at least {}", key, value, least));
}

/// For complete(): arrays this large cannot be addressed, so no machine could run the case.
inline void require_addressable(const char* key, double bytes) {
  if (bytes >= 0x1p62)
    throw KeyError(key, fmt::format("the arrays would take {:g} bytes, which overflows 64-bit sizes", bytes));
}

}  // namespace minimove::driver
