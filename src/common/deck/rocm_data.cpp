// rocBLAS expands its decks into a file of C structs. Their layout changes from one release to the next, but
// the release's rocblas_common.yaml states it, and the file opens with a record that proves it.
#include <cstring>
#include <regex>

#include "common/deck/rocm.hpp"
#include "common/support/input_file.hpp"

namespace minimove::driver {
namespace {

struct CType {
  size_t size;
  std::string (*text)(const char* bytes);  ///< Null for characters.
};

template <class T>
CType number_type() {
  return {sizeof(T), [](const char* bytes) {
            T value{};
            std::memcpy(&value, bytes, sizeof value);
            return fmt::to_string(static_cast<std::conditional_t<std::is_integral_v<T>, T, double>>(value));
          }};
}

struct StructField {
  std::string name;
  CType type;
  size_t offset, bytes;
  NodePtr enumerators;  ///< Names and their numbers, or null.

  std::string text(const std::string& record) const {
    const std::string_view own = std::string_view(record).substr(offset, bytes);
    if (type.text == nullptr) return std::string(own.substr(0, own.find('\0')));
    std::string number = type.text(own.data());
    if (!enumerators) return number;
    for (const Node::Entry& entry : enumerators->entries) {
      if (entry.value->text == number) return entry.key;
    }
    return number;
  }
};

class StructLayout {
 public:
  explicit StructLayout(const std::string& path) {
    for (const NodePtr& document : parse_yaml(read_with_includes(path, {}))) {
      for (const Node::Entry& type : entries_under(*document, "Datatypes")) declared_[type.key] = type.value;
      for (const Node::Entry& field : entries_under(*document, "Arguments")) add(field);
    }
    if (fields.empty() || fields[0].name != "function")
      throw InputError(Location(path), "has no list of 'Arguments' that begins with 'function'");
    pad_to(alignment_);
  }

  std::vector<StructField> fields;
  std::string sample;  ///< The record that opens a file: each field counts its bytes under a mask of its own.

 private:
  static std::vector<Node::Entry> entries_under(const Node& document, const char* key) {
    std::vector<Node::Entry> entries;
    const NodePtr list = document.find(key);
    if (!list) return entries;
    for (const NodePtr& item : list->items)
      entries.insert(entries.end(), item->entries.begin(), item->entries.end());
    return entries;
  }

  void pad_to(size_t alignment) { sample.resize((sample.size() + alignment - 1) / alignment * alignment); }

  void add(const Node::Entry& field) {
    static const std::map<std::string, CType> c_types{{"c_char", {1, nullptr}},
                                                      {"c_bool", number_type<uint8_t>()},
                                                      {"c_int8", number_type<int8_t>()},
                                                      {"c_uint8", number_type<uint8_t>()},
                                                      {"c_int16", number_type<int16_t>()},
                                                      {"c_uint16", number_type<uint16_t>()},
                                                      {"c_int", number_type<int32_t>()},
                                                      {"c_uint", number_type<uint32_t>()},
                                                      {"c_int32", number_type<int32_t>()},
                                                      {"c_uint32", number_type<uint32_t>()},
                                                      {"c_int64", number_type<int64_t>()},
                                                      {"c_uint64", number_type<uint64_t>()},
                                                      {"c_size_t", number_type<uint64_t>()},
                                                      {"c_float", number_type<float>()},
                                                      {"c_double", number_type<double>()}};
    static const std::regex array(R"((\w+) *\* *([1-9]\d?\d?))");
    std::string name = field.value->text.substr(0, 64);
    size_t count = 1;
    if (std::smatch parts; std::regex_match(name, parts, array)) {
      count = std::stoul(parts[2]);
      name = parts.str(1);
    }
    NodePtr enumerators;
    if (const auto own = declared_.find(name); own != declared_.end()) {
      const NodePtr bases = own->second->find("bases");
      name = bases && !bases->items.empty() ? bases->items[0]->text : own->second->text;
      enumerators = own->second->find("attr");
    }
    const auto type = c_types.find(name);
    if (type == c_types.end() || fields.size() == most_fields) {
      throw InputError(field.where, type == c_types.end()
                                        ? "unknown type " + quote(field.value->text)
                                        : fmt::format("the fields are past the limit of {}", most_fields));
    }
    pad_to(type->second.size);
    alignment_ = std::max(alignment_, type->second.size);
    const size_t mask = 89 * fields.size();
    fields.push_back({field.key, type->second, sample.size(), count * type->second.size, enumerators});
    for (size_t i = 0; i < fields.back().bytes; ++i) sample += static_cast<char>(mask ^ i);
  }

  static constexpr size_t most_fields = 256;
  std::map<std::string, NodePtr> declared_;
  size_t alignment_ = 1;
};

}  // namespace

std::vector<RocmTest> read_binary_tests(const std::string& path, const std::string& layout_path,
                                        ForeignTests& foreign) {
  const StructLayout layout(layout_path);
  InputFile file(path);
  std::string record;
  const auto next = [&](size_t bytes) -> const std::string& {
    record.resize(bytes);
    record.resize(file.read(record.data(), bytes));
    return record;
  };
  if (next(8) != std::string("rocBLAS") + '\0')
    throw InputError(Location(path),
                     "not a rocBLAS data file: it must start with 'rocBLAS'; give a deck to --yaml");
  if (next(layout.sample.size() + 8) != layout.sample + "ROCblas" + '\0') {
    throw InputError(Location(path), fmt::format("its records are not laid out as {} says; give -I the "
                                                 "folder of the rocblas_common.yaml that it was made with",
                                                 layout_path));
  }
  std::vector<RocmTest> tests;
  // A record's number stands in for a line's.
  for (Location where(path, 1); !next(layout.sample.size()).empty(); ++where.line) {
    if (record.size() < layout.sample.size()) throw InputError(where, "the file ends within this record");
    if (const std::string function = layout.fields[0].text(record); !is_our_rocm_function(function)) {
      ++foreign[function];
      continue;
    }
    limit_cases(static_cast<double>(tests.size() + 1), where);
    RocmTest& test = tests.emplace_back();
    for (const StructField& field : layout.fields)
      test.emplace(field.name, scalar_node(field.text(record), where));
  }
  return tests;
}

}  // namespace minimove::driver
