#include "bench/device/array.hpp"

#include <atomic>
#include <cstring>
#include <vector>

#include "common/support/parallel.hpp"
#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

constexpr int64_t alignment = 256;

/// NaN as floats and as doubles, and different from place to place and from array to array.
std::vector<std::byte> guard_pattern(const std::string& name, int64_t bytes) {
  std::vector<std::byte> pattern(bytes);
  const uint64_t key = std::hash<std::string>()(name);
  for (int64_t at = 0; at < bytes; at += 8) {
    const uint64_t word = mix(key + at) | 0xFFF80000'FFC00000;
    std::memcpy(&pattern[at], &word, 8);
  }
  return pattern;
}

std::string element_text(Precision precision, int64_t elem_size, const std::byte* bytes) {
  std::string bits = "0x";
  for (int64_t i = std::min<int64_t>(elem_size, 32) - 1; i >= 0; --i)
    bits += fmt::format("{:02x}", static_cast<unsigned>(bytes[i]));
  if (elem_size != size_of(precision)) return bits;
  const std::string value = value_text(precision, element(precision, bytes, 0));
  return is_index(precision) ? value : fmt::format("{} ({})", value, bits);
}

/// The first of `count` elements, numbered from `first`, that is not what `expected` gives.
Fault first_difference(const std::string& name, Precision precision, int64_t size, const std::byte* found,
                       const Fill& expected, int64_t first, int64_t count) {
  std::atomic<int64_t> wrong{count};
  parallel_shares(count, [&](int64_t begin, int64_t end) {
    Bytes wanted((end - begin) * size);
    expected(wanted.data(), first + begin, end - begin);
    if (std::memcmp(wanted.data(), found + begin * size, wanted.size()) == 0) return;
    const int64_t at =
        begin +
        (std::mismatch(wanted.begin(), wanted.end(), found + begin * size).first - wanted.begin()) / size;
    for (int64_t lowest = wrong; at < lowest && !wrong.compare_exchange_weak(lowest, at);) {
    }
  });
  if (wrong == count) return std::nullopt;
  Bytes wanted(size);
  expected(wanted.data(), first + wrong, 1);
  return fmt::format("{}[{}]: expected {}, found {}", name, first + wrong,
                     element_text(precision, size, wanted.data()),
                     element_text(precision, size, found + wrong * size));
}

}  // namespace

Array::Array(const Case& c, std::string name, device::Space space, Precision precision, int64_t count,
             Fill fill, int64_t elem_size)
    : name_(std::move(name)),
      precision_(precision),
      count_(count),
      elem_size_(elem_size > 0 ? elem_size : size_of(precision)),
      guard_bytes_((c.guard * std::min<int64_t>(elem_size_, 16) + alignment - 1) / alignment * alignment),
      on_host_(!device::is_gpu() || space == device::Space::pageable || space == device::Space::pinned),
      fill_(std::move(fill)),
      storage_(device::allocate(space, name_, bytes() + 2 * guard_bytes_ + alignment)),
      data_(storage_.get() + -reinterpret_cast<std::uintptr_t>(storage_.get()) % alignment + guard_bytes_) {}

void Array::in_pieces(bool writing, const std::function<void(std::byte*, int64_t, int64_t)>& use) const {
  if (on_host_) return use(data_, 0, count_);
  const int64_t step = device::bounce_bytes / elem_size_;
  for (int64_t first = 0; first < count_; first += step) {
    const int64_t count = std::min(step, count_ - first);
    if (!writing) device::download(device::bounce(), data_ + first * elem_size_, count * elem_size_);
    use(device::bounce(), first, count);
    if (writing) device::upload(data_ + first * elem_size_, device::bounce(), count * elem_size_);
  }
}

void Array::write(const Fill& fill) const {
  in_pieces(true, [&](std::byte* host, int64_t first, int64_t count) {
    parallel_shares(count, [&](int64_t begin, int64_t end) {
      fill(host + begin * elem_size_, first + begin, end - begin);
    });
  });
}

void Array::reset(const Fill& fill) const {
  const std::vector<std::byte> guards = guard_pattern(name_, 2 * guard_bytes_);
  upload(output().part(-guard_bytes_, guard_bytes_), guards.data());
  upload(output().part(bytes(), guard_bytes_), guards.data() + guard_bytes_);
  write(fill ? fill : fill_);
}

Fault Array::check_guards() const {
  const std::vector<std::byte> guards = guard_pattern(name_, 2 * guard_bytes_);
  for (const int side : {0, 1}) {
    const int64_t start = side == 0 ? -guard_bytes_ : bytes();
    const Bytes found = driver::download(output().part(start, guard_bytes_));
    const auto [got, wanted] = std::mismatch(found.begin(), found.end(), guards.data() + side * guard_bytes_);
    if (got == found.end()) continue;
    const int64_t byte = start + (got - found.begin());
    return fmt::format("{}[{}], in the guard zone {} the array: expected byte 0x{:02x}, found 0x{:02x}",
                       name_, (side == 0 ? byte + 1 - elem_size_ : byte) / elem_size_,
                       side == 0 ? "before" : "after", static_cast<unsigned>(*wanted),
                       static_cast<unsigned>(*got));
  }
  return std::nullopt;
}

Fault Array::check(const std::byte* expected) const {
  const Fill wanted = expected != nullptr ? copied(expected, elem_size_) : fill_;
  Fault fault;
  in_pieces(false, [&](const std::byte* host, int64_t first, int64_t count) {
    if (!fault) fault = first_difference(name_, precision_, elem_size_, host, wanted, first, count);
  });
  return fault ? fault : check_guards();
}

Bytes Array::download() const { return driver::download(output()); }

Bytes download(const Output& output) {
  Bytes host(output.bytes);
  if (output.on_host) {
    std::copy_n(output.data, output.bytes, host.data());
  } else {
    device::download(host.data(), output.data, output.bytes);
  }
  return host;
}

void upload(const Output& output, const void* host) {
  if (!output.on_host) return device::upload(output.data, host, output.bytes);
  std::copy_n(static_cast<const std::byte*>(host), output.bytes, output.data);
}

Fault check_bytes(const std::string& name, Precision precision, const void* device, const void* expected,
                  int64_t count) {
  const int64_t size = size_of(precision);
  const Bytes found = download({static_cast<std::byte*>(const_cast<void*>(device)), count * size});
  return first_difference(name, precision, size, found.data(), copied(expected, size), 0, count);
}

std::string value_text(Precision precision, std::complex<double> value) {
  if (is_index(precision)) return fmt::format("{:.0f}", value.real());
  return is_complex(precision) ? fmt::format("({}, {})", value.real(), value.imag())
                               : fmt::to_string(value.real());
}

}  // namespace minimove::driver
