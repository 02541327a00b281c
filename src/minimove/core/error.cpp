#include "minimove/core/error.hpp"

namespace minimove {

const char* status_name(Status status) {
  switch (status) {
    case Status::success: return "success";
    case Status::not_implemented: return "not_implemented";
    case Status::invalid_pointer: return "invalid_pointer";
    case Status::invalid_size: return "invalid_size";
    case Status::memory_error: return "memory_error";
    case Status::internal_error: return "internal_error";
    case Status::invalid_value: return "invalid_value";
    case Status::requires_sorted_storage: return "requires_sorted_storage";
  }
  return "unknown";
}

}  // namespace minimove
