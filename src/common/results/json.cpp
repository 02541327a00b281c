#include "common/results/json.hpp"

namespace minimove::driver {
namespace {

/// The library's own parser with a callback takes a time that grows with the square of a list's length.
class TreeBuilder {
 public:
  TreeBuilder(const Names& keys, const std::function<void(const std::string&, Json&)>& take)
      : keys_(keys), take_(take) {}
  Json root;

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t&) { return false; }
  bool start_object(size_t) { return open(object_with_room(open_.empty() || in_list() ? 32 : 8)); }
  bool start_array(size_t) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    if (open_.size() == 1) {
      if (root.contains(name))
        throw std::invalid_argument(fmt::format("the key {} is repeated", quote(name)));
      outer_key_ = name;
    }
    member_ = &(*open_.back())[name];
    return true;
  }
  template <class Error>
  bool parse_error(size_t, const std::string&, const Error& error) {
    throw error;
  }

 private:
  bool in_list() const { return open_.size() == 2 && open_[1]->is_array() && contains(keys_, outer_key_); }
  Json& place() {
    return open_.empty() ? root : open_.back()->is_array() ? open_.back()->emplace_back() : *member_;
  }
  bool add(Json value) {
    place() = std::move(value);
    return hand_over();
  }
  bool open(Json value) {
    if (open_.size() == 32) throw std::invalid_argument("its values are nested past the limit of 32");
    open_.push_back(&(place() = std::move(value)));
    return true;
  }
  bool close() {
    open_.pop_back();
    return hand_over();
  }
  bool hand_over() {
    if (!in_list()) return true;
    take_(outer_key_, open_[1]->back());
    open_[1]->clear();
    return true;
  }

  const Names& keys_;
  const std::function<void(const std::string&, Json&)>& take_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
  std::string outer_key_;
};

}  // namespace

Json object_with_room(size_t keys) {
  Json object(Json::value_t::object);
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

Json parse_handing_over(const std::string& text, const Names& keys,
                        const std::function<void(const std::string& key, Json& item)>& take) {
  TreeBuilder builder(keys, take);
  Json::sax_parse(text, &builder);
  return std::move(builder.root);
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& field_at(const Json& value, std::string_view path) {
  static const Json null;
  if (path.empty()) return value;
  const size_t end = std::min(path.size(), path.find('/', 1));
  const auto found = value.find(path.substr(1, end - 1));
  return found == value.end() ? null : field_at(*found, path.substr(end));
}

double number_or_zero(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
}

}  // namespace minimove::driver
