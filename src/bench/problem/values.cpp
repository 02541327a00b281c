#include "bench/problem/values.hpp"

#include <cmath>
#include <cstring>
#include <ostream>

#include "common/support/output_file.hpp"
#include "common/support/parallel.hpp"

namespace minimove::driver {
namespace {

/// With these bits set, eight bytes are a NaN as a double, and two as floats.
constexpr uint64_t nan_bits = 0x7FF00000'7F800001;

Fill bit_patterns(int64_t elem_size, Random random, uint64_t nan_unless) {
  return [=](std::byte* out, int64_t first, int64_t count) {
    const int64_t end = (first + count) * elem_size;
    for (int64_t byte = first * elem_size; byte < end;) {
      uint64_t word = random.at(byte / 8);
      word |= (word & nan_unless) == 0 ? nan_bits : 0;
      const int64_t taken = std::min(8 - byte % 8, end - byte);
      if (taken == 8) {
        std::memcpy(out, &word, 8);
      } else {
        std::memcpy(out, reinterpret_cast<const char*>(&word) + byte % 8, taken);
      }
      out += taken;
      byte += taken;
    }
  };
}

/// part(i, 0) is the real part of element i, and part(i, 1) the imaginary one.
template <class Part>
Fill from_parts(Precision precision, Part part) {
  const auto fill_as = [=](auto type, int parts) -> Fill {
    return [=](std::byte* out, int64_t first, int64_t count) {
      auto* values = reinterpret_cast<decltype(type)*>(out);
      for (int64_t i = 0; i < count; ++i) {
        for (int k = 0; k < parts; ++k)
          values[i * parts + k] = static_cast<decltype(type)>(part(first + i, k));
      }
    };
  };
  if (is_index(precision)) return with_index_type(precision, [&](auto type) { return fill_as(type, 1); });
  const int parts = is_complex(precision) ? 2 : 1;
  if (is_single(precision)) return fill_as(0.0F, parts);
  return fill_as(0.0, parts);
}

}  // namespace

Fill random_bits(int64_t elem_size, int64_t seed, Stream stream) {
  return bit_patterns(elem_size, {seed, stream}, 0xF0);
}

Fill numbers(Precision precision, Init init, int64_t seed, Stream stream, int64_t n) {
  const Random random(seed, stream);
  switch (init) {
    case Init::nan: return bit_patterns(size_of(precision), random, 0);
    case Init::rand_int:
      return from_parts(precision,
                        [=](int64_t i, int k) { return static_cast<double>(1 + random.at(2 * i + k) % 10); });
    case Init::hpl:
      return from_parts(precision,
                        [=](int64_t i, int k) { return unit_interval(random.at(2 * i + k)) - 0.5; });
    case Init::trig_float:
      return from_parts(precision, [=](int64_t i, int k) {
        const double angle = static_cast<double>(i) * static_cast<double>(n);
        return (stream == Stream::x) == (k == 0) ? std::cos(angle) : std::sin(angle);
      });
    default:
      return from_parts(precision, [=](int64_t i, int k) {
        const uint64_t bits = random.at(2 * i + k);
        return (1 + unit_interval(bits)) * (static_cast<double>(bits & 1) - 0.5);
      });
  }
}

Fill small_whole_numbers(Precision precision, int64_t seed, Stream stream) {
  return from_parts(precision, [random = Random(seed, stream)](int64_t i, int k) {
    const uint64_t bits = random.at(2 * i + k);
    return static_cast<double>(1 + bits % 4) * ((bits & 4) != 0 ? -1 : 1);
  });
}

Fill moved_data(const Case& c, int64_t elem_size, Stream stream, int64_t n) {
  if (c.init == Init::random || elem_size != size_of(c.precision))
    return random_bits(elem_size, c.seed, stream);
  return numbers(c.precision, c.init, c.seed, stream, n);
}

Fill converted(Precision precision, const Numbers& source) {
  return from_parts(precision, [re = source.re.data(), im = source.im.empty() ? nullptr : source.im.data()](
                                   int64_t i, int k) { return k == 0          ? re[i]
                                                              : im != nullptr ? im[i]
                                                                              : 0; });
}

Fill copied(const void* source, int64_t elem_size) {
  return [=](std::byte* out, int64_t first, int64_t count) {
    std::memcpy(out, static_cast<const std::byte*>(source) + first * elem_size, count * elem_size);
  };
}

Bytes materialise(const Fill& fill, int64_t count, int64_t elem_size) {
  Bytes bytes(count * elem_size);
  parallel_shares(
      count, [&](int64_t begin, int64_t end) { fill(bytes.data() + begin * elem_size, begin, end - begin); });
  return bytes;
}

std::complex<double> element(Precision precision, const std::byte* array, int64_t i) {
  const auto load = [&](auto value) {
    std::memcpy(&value, array + i * sizeof value, sizeof value);
    return value;
  };
  if (is_index(precision))
    return with_index_type(precision, [&](auto type) { return static_cast<double>(load(type)); });
  return with_value_type(precision, [&](auto type) { return std::complex<double>(load(type)); });
}

void write_matrix_market(const std::string& path, Precision precision, const std::byte* array, int64_t n) {
  write_output(path, [&](std::ostream& out) {
    const char* field = is_index(precision) ? "integer" : is_complex(precision) ? "complex" : "real";
    out << "%%MatrixMarket matrix array " << field << " general\n" << n << " 1\n";
    for (int64_t i = 0; i < n; ++i) {
      const std::complex<double> value = element(precision, array, i);
      out << (is_index(precision) ? std::to_string(static_cast<int64_t>(value.real()))
                                  : fmt::to_string(value.real()));
      if (is_complex(precision)) out << ' ' << fmt::to_string(value.imag());
      out << '\n';
    }
  });
}

}  // namespace minimove::driver
