// What ranks send each other. Every rank runs the same program, so values travel as their bytes.
#pragma once

#include "driver/model/result.hpp"
#include "driver/model/system.hpp"

namespace minimove::driver {

/// What a rank observed of one case.
struct Report {
  size_t index = 0;
  Observed observed;
};

/// The answer to a rank that joins the run.
struct Welcome {
  System system;             ///< The one to use: its own, or that of the run that is resumed.
  std::vector<size_t> done;  ///< The cases to leave out.
};

/// For a System, a Report or a Welcome.
template <class Value>
std::string pack(Value value);

/// Throws MachineError if the bytes are too few or too many.
template <class Value>
Value unpack(std::string_view bytes);

}  // namespace minimove::driver
