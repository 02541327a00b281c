#include "common/functions/input_files.hpp"

#include <sys/stat.h>

#include <cmath>
#include <exception>
#include <map>

#include "common/matrix/sizes.hpp"

namespace minimove::driver {
namespace {

/// A fault names the deck's line as well as the file's own.
Entries read_named(const char* key, const std::string& path) {
  try {
    return read_entries(path);
  } catch (const InputError& error) {
    throw KeyError(key, error.what());
  } catch (const std::bad_alloc&) {
    throw MachineError(path + ": does not fit in memory");
  }
}

/// What a file's values ask of the precision.
struct Demands {
  explicit Demands(const Entries& entries = {}) : complex(entries.complex) {
    const auto past_float = [](double value) {
      return std::isfinite(value) && std::isinf(static_cast<float>(value));
    };
    for (const Buffer<double>* part : {&entries.values.re, &entries.values.im})
      wide = wide || std::any_of(part->begin(), part->end(), past_float);
  }
  bool complex, wide = false;
};

template <class IfComplex>
void require_precision(const Case& c, const std::string& file, const Demands& demands) {
  if (demands.wide && is_single(c.precision))
    throw KeyError("precision", quote(file) + " has a value too large for " + name_of(c.precision));
  if (demands.complex && !is_complex(c.precision)) {
    throw IfComplex("precision", quote(file) + " is complex, but the precision is " + name_of(c.precision) +
                                     "; use f32_c or f64_c");
  }
}

/// What reading a matrix file showed, or what it threw.
struct Checked {
  MatrixShape shape;
  Demands demands;
  std::exception_ptr fault;
};

Checked check_once(const std::string& path, bool repeated) {
  try {
    const Entries entries = read_named("file", path);
    return {{entries.rows, entries.cols, repeated ? entries.distinct() : entries.expanded()},
            Demands(entries)};
  } catch (const std::runtime_error&) {
    return {{}, Demands(), std::current_exception()};
  }
}

}  // namespace

MatrixShape check_matrix_file(const Case& c, const MatrixSpec& matrix) {
  // A sweep names one file many times.
  static std::map<std::string, Checked> checked;
  const std::string path = c.path(matrix.source());
  const bool repeated = matrix.entries != unset;
  struct stat status {};
  stat(path.c_str(), &status);
  const std::string key = fmt::format("{} {} {}.{} {}", repeated, status.st_size, status.st_mtim.tv_sec,
                                      status.st_mtim.tv_nsec, path);
  if (checked.count(key) == 0) checked.emplace(key, check_once(path, repeated));
  const Checked& file = checked.at(key);
  if (file.fault) std::rethrow_exception(file.fault);
  if (repeated) return repeated_shape(matrix, file.shape);
  require_precision<ComplexMatrix>(c, matrix.file, file.demands);
  return file.shape;
}

Numbers read_vector_file(const Case& c, const char* key, const std::string& file, int64_t length) {
  Entries entries = read_named(key, c.path(file));
  if (!entries.valued)
    throw KeyError(key, fmt::format("'{}': {} is a pattern, with no values", key, quote(file)));
  const int64_t found = entries.rows * entries.cols;
  if (entries.rows != 1 && entries.cols != 1 && found != 0) {
    throw KeyError(
        key, fmt::format("'{}': {} is {} x {}, not a vector", key, quote(file), entries.rows, entries.cols));
  }
  if (length != unset && found != length) {
    throw KeyError(
        key, fmt::format("'{}': {} has {} elements, but the case needs {}", key, quote(file), found, length));
  }
  if (is_index(c.precision) && (entries.complex || entries.row.size() < found)) {
    throw KeyError(key, fmt::format("'{}': {} is no permutation: it must list {} whole numbers", key,
                                    quote(file), found));
  }
  require_precision<KeyError>(c, file, Demands(entries));
  return to_vector(std::move(entries));
}

}  // namespace minimove::driver
