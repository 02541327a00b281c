#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace minimove::driver {

enum ExitStatus : int { exit_ok = 0, exit_wrong = 1, exit_bad_input = 2, exit_cannot_run = 3 };

/// A place in the user's input. Line 0 stands for a whole file, or for a flag.
struct Location {
  Location() = default;
  explicit Location(const std::string& name, long at = 0)
      : file(std::make_shared<std::string>(name)), line(at) {}
  std::shared_ptr<const std::string> file;
  long line = 0;

  std::string text() const { return (file ? *file : "") + (line > 0 ? ":" + std::to_string(line) : ""); }
};

/// Bad input or usage.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& cause)
      : std::runtime_error(where.text() + ": " + cause) {}
};

/// This machine cannot do the run.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One case cannot run here, and the run goes on.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A case of a peer that the build lacks.
struct NoPeer : Skip {
  using Skip::Skip;
};

/// A case that might run with more memory free.
struct OutOfMemory : Skip {
  using Skip::Skip;
};

}  // namespace minimove::driver
