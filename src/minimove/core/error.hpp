#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace minimove {

/// The statuses of rocBLAS and rocSPARSE that have a meaning on Views.
enum class Status {
  success,
  not_implemented,
  invalid_pointer,
  invalid_size,
  memory_error,
  internal_error,
  invalid_value,
  requires_sorted_storage,
};

const char* status_name(Status status);

/// Base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& what) : std::runtime_error(what), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

template <Status S>
class TypedError : public Error {
 public:
  /// The message is the parts, streamed one after another.
  template <class... Parts>
  explicit TypedError(const char* routine, const Parts&... parts) : Error(S, join(routine, parts...)) {}

 private:
  template <class... Parts>
  static std::string join(const char* routine, const Parts&... parts) {
    std::ostringstream text;
    text << "minimove::" << routine << ": ";
    (text << ... << parts);
    return text.str();
  }
};

using NotImplemented = TypedError<Status::not_implemented>;
using InvalidPointer = TypedError<Status::invalid_pointer>;
using InvalidSize = TypedError<Status::invalid_size>;
using MemoryError = TypedError<Status::memory_error>;
using DeviceError = TypedError<Status::internal_error>;
using InvalidValue = TypedError<Status::invalid_value>;
using RequiresSortedStorage = TypedError<Status::requires_sorted_storage>;

}  // namespace minimove
