// A JSON object, written straight to text. For records that is several times as fast as building a tree.
#pragma once

#include <optional>

#include "common/results/json.hpp"

namespace minimove::driver {

class ObjectText {
 public:
  /// `key` needs no escapes.
  template <class Value>
  ObjectText& add(std::string_view key, const Value& value) {
    text_.append(text_.size() == 1 ? "\"" : ",\"").append(key).append("\":");
    write(value);
    return *this;
  }

  bool empty() const { return text_.size() == 1; }
  std::string text() const { return text_ + '}'; }

 private:
  void write(double value);
  void write(const std::string& value);
  void write(const char* value) { write(std::string(value)); }
  void write(bool value) { text_ += value ? "true" : "false"; }
  void write(const Json& value) { text_ += dump(value); }
  void write(const ObjectText& value) { text_.append(value.text_) += '}'; }

  void write(const std::optional<double>& value) {
    if (value) return write(*value);
    text_ += "null";
  }

  template <class Whole, std::enable_if_t<std::is_integral_v<Whole>, bool> = true>
  void write(Whole value) {
    text_ += fmt::format_int(value).c_str();
  }

  template <class Item>
  void write(const std::vector<Item>& items) {
    text_ += '[';
    for (const Item& item : items) {
      if (&item != items.data()) text_ += ',';
      write(item);
    }
    text_ += ']';
  }

  std::string text_ = "{";
};

}  // namespace minimove::driver
