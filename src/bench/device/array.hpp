#pragma once

#include <optional>

#include "bench/device/device.hpp"
#include "bench/problem/values.hpp"

namespace minimove::driver {

/// A finding of the verification: where the first wrong value is, what was expected and what was found.
using Fault = std::optional<std::string>;

/// Memory that a call writes.
struct Output {
  std::byte* data;
  int64_t bytes;
  bool on_host = false;

  /// It may reach into the guard zones.
  Output part(int64_t offset, int64_t count) const { return {data + offset, count, on_host}; }
};

/// An operand of a case, between two guard zones of NaNs that no call may touch.
class Array {
 public:
  /// elem_size is that of `precision`, unless it is given.
  Array(const Case& c, std::string name, device::Space space, Precision precision, int64_t count, Fill fill,
        int64_t elem_size = 0);

  /// Writes the guards, and the elements that the array starts with, or else those of `fill`.
  void reset(const Fill& fill = {}) const;

  /// Writes only the elements, with `fill`.
  void write(const Fill& fill) const;

  /// Compares every byte, guards included, with `expected`, or with the first contents if that is null.
  Fault check(const std::byte* expected = nullptr) const;
  Fault check_guards() const;

  Bytes initial() const { return materialise(fill_, count_, elem_size_); }
  Bytes download() const;

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_);
  }
  int64_t count() const { return count_; }
  int64_t bytes() const { return count_ * elem_size_; }
  std::shared_ptr<const void> owner() const { return storage_; }
  Output output() const { return {data_, bytes(), on_host_}; }

 private:
  /// Calls use(host copy, first element, count) for each piece of the array.
  void in_pieces(bool writing, const std::function<void(std::byte*, int64_t, int64_t)>& use) const;

  std::string name_;
  Precision precision_;
  int64_t count_, elem_size_, guard_bytes_;
  bool on_host_;
  Fill fill_;
  std::shared_ptr<std::byte> storage_;
  std::byte* data_;
};

/// Where a case's device operands live.
inline device::Space device_space(const Case& c) {
  return c.memory == DeviceMemory::managed ? device::Space::managed : device::Space::device;
}

Bytes download(const Output& output);
void upload(const Output& output, const void* host);

/// Compares `count` elements of device memory bit for bit.
Fault check_bytes(const std::string& name, Precision precision, const void* device, const void* expected,
                  int64_t count);

/// A value, to all its digits.
std::string value_text(Precision precision, std::complex<double> value);

}  // namespace minimove::driver
