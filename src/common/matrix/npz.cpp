// SciPy's save_npz: a zip archive of NumPy arrays. Each is a line of Python that describes it, and its bytes.
#include <algorithm>
#include <cstring>
#include <map>

#include "common/matrix/formats.hpp"

namespace minimove::driver {
namespace {

/// The member that an archive is at.
class NumpyArray {
 public:
  NumpyArray(Unpacker& archive, Location where) : where_(std::move(where)) {
    for (size_t have = 0; have == static_cast<size_t>(bytes_.size());) {
      bytes_.resize(static_cast<int64_t>(have + have / 2 + 4096));
      have += archive.read(bytes_.data() + have, bytes_.size() - have);
      size_ = have;
    }
    const std::string_view all(bytes_.data(), size_);
    start_ = all.find('\n', 12) + 1;  // The line follows the version, and its own length.
    const std::string_view header = all.substr(0, start_);
    const size_t type = header.find("'descr': '");
    if (header.substr(0, 6) != "\x93NUMPY" || type == std::string::npos) refuse("not a plain NumPy array");
    type_ = header.substr(type + 10, header.find('\'', type + 10) - type - 10);
  }

  /// It is in bytes, or in 32-bit characters.
  std::string text() const {
    std::string letters(bytes_.data() + start_, size_ - start_);
    letters.erase(std::remove(letters.begin(), letters.end(), '\0'), letters.end());
    return letters;
  }

  bool is_complex() const { return type_.find('c') == 1; }

  /// Of complex numbers, the real parts or the imaginary ones.
  template <class To>
  Buffer<To> numbers(size_t part = 0) const {
    const std::string type = type_.substr(std::min<size_t>(1, type_.size()));
    if (type == "i1") return converted<To, int8_t>();
    if (type == "u1" || type == "b1") return converted<To, uint8_t>();
    if (type == "i2") return converted<To, int16_t>();
    if (type == "u2") return converted<To, uint16_t>();
    if (type == "i4") return converted<To, int32_t>();
    if (type == "u4") return converted<To, uint32_t>();
    if (type == "i8") return converted<To, int64_t>();
    if (type == "u8") return converted<To, uint64_t>();
    if (std::is_integral_v<To>) refuse("its type is " + quote(type_) + ", but must be an integer");
    if (type == "f4" || type == "c8") return converted<To, float>(part);
    if (type == "f8" || type == "c16") return converted<To, double>(part);
    refuse("its type is " + quote(type_) + "; save the matrix as float64 or complex128");
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError(where_, cause); }

  template <class To, class Stored>
  Buffer<To> converted(size_t part = 0) const {
    const size_t step = sizeof(Stored) * (is_complex() ? 2 : 1);
    if ((size_ - start_) % step != 0) refuse("it ends within an element");
    Buffer<To> all(static_cast<int64_t>((size_ - start_) / step));
    for (int64_t i = 0; i < all.size(); ++i) {
      char own[sizeof(Stored)];
      std::memcpy(own, bytes_.data() + start_ + i * step + part * sizeof own, sizeof own);
      if (type_[0] == '>') std::reverse(own, own + sizeof own);
      Stored value;
      std::memcpy(&value, own, sizeof own);
      all[i] = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse)
    }
    return all;
  }

  Location where_;
  Buffer<char> bytes_;
  size_t size_ = 0, start_ = 0;
  std::string type_;
};

}  // namespace

Entries read_npz(const std::string& path) {
  const Location where(path);
  Unpacker archive(path, Unpacker::Archives::opened);
  Entries entries;
  std::string format;
  std::map<std::string, Buffer<int64_t>> indices;
  bool has_data = false;
  while (const std::optional<std::string> member = archive.next_member()) {
    if (!archive.is_archive()) throw InputError(where, "not a zip archive, as scipy.sparse.save_npz writes");
    const std::string name = member->substr(0, member->rfind(".npy"));
    if (!contains({"format", "data", "shape", "indptr", "indices", "row", "col"}, name)) continue;
    const NumpyArray array(archive, Location(path + "(" + *member + ")"));
    if (name == "format") {
      format = array.text();
    } else if (name == "data") {
      has_data = true;
      entries.complex = array.is_complex();
      entries.values = {array.numbers<double>(),
                        entries.complex ? array.numbers<double>(1) : Buffer<double>()};
    } else {
      indices[name] = array.numbers<int64_t>();
    }
  }
  if (format.empty() || !has_data)
    throw InputError(where, "it lacks the array 'format' or 'data'; write it with scipy.sparse.save_npz");
  if (!contains({"csr", "csc", "coo"}, format))
    throw InputError(where, fmt::format("its format is {}; save the matrix after .tocsr()", quote(format)));

  const auto array_of = [&](const char* name, int64_t count) -> const Buffer<int64_t>& {
    if (indices[name].size() == count) return indices[name];
    throw InputError(where, fmt::format("its array '{}' has {} elements, but must have {}", name,
                                        indices[name].size(), count));
  };
  const int64_t nnz = entries.values.re.size();
  entries.rows = array_of("shape", 2)[0];
  entries.cols = array_of("shape", 2)[1];
  check_sizes(where, entries.rows, entries.cols, nnz);
  entries.row = format == "csr"
                    ? rows_of_entries(where, array_of("indptr", entries.rows + 1), nnz, 0)
                    : columns_of_entries(where, array_of(format == "coo" ? "row" : "indices", nnz),
                                         entries.rows, 0, "row");
  entries.col =
      format == "csc"
          ? rows_of_entries(where, array_of("indptr", entries.cols + 1), nnz, 0)
          : columns_of_entries(where, array_of(format == "coo" ? "col" : "indices", nnz), entries.cols, 0);
  return entries;
}

}  // namespace minimove::driver
