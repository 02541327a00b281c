#include "common/results/outline.hpp"

#include <stdexcept>

namespace minimove::driver {
namespace {

size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace

Outline outline_of(std::string_view text, const Names& keys) {
  Outline outline;
  std::string_view key;
  std::vector<std::string_view>* list = nullptr;
  size_t copied = 0;
  size_t item = 0;
  long depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      const size_t end = closing_quote(text, at);
      if (depth == 1) key = text.substr(at + 1, end - at - 1);
      at = end;
    } else if (letter == '{' || letter == '[') {
      if (++depth > 32) throw std::invalid_argument("its values are nested past the limit of 32");
      if (depth == 2) list = letter == '[' && contains(keys, key) ? &outline.items[key] : nullptr;
      if (depth == 3) item = at;
    } else if ((letter == '}' || letter == ']') && depth-- == 3 && list != nullptr) {
      list->push_back(text.substr(item, at + 1 - item));
      outline.rest.append(text.substr(copied, item - copied)).append(" 0 ");
      copied = at + 1;
    }
  }
  outline.rest += text.substr(copied);
  return outline;
}

}  // namespace minimove::driver
