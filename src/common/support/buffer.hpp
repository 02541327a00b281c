#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

namespace minimove::driver {

/// A host array of plain data. Unlike std::vector it starts unwritten, so threads can be the first to
/// touch it, and it grows in place, so reading a file never holds two copies.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::int64_t size) { resize(size); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  void resize(std::int64_t size) {
    reallocate(size);
    size_ = size;
  }
  void push_back(const T& value) {
    if (size_ == capacity_) reallocate(capacity_ + capacity_ / 4 + 1024);
    data()[size_++] = value;
  }

  std::int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::int64_t i) { return data()[i]; }
  const T& operator[](std::int64_t i) const { return data()[i]; }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };

  void reallocate(std::int64_t capacity) {
    void* moved = reallocarray(data_.get(), std::max<std::int64_t>(capacity, 1), sizeof(T));
    if (moved == nullptr) throw std::bad_alloc();
    static_cast<void>(data_.release());
    data_.reset(static_cast<T*>(moved));
    capacity_ = capacity;
  }

  std::unique_ptr<T, Free> data_;
  std::int64_t size_ = 0, capacity_ = 0;
};

using Bytes = Buffer<std::byte>;

}  // namespace minimove::driver
