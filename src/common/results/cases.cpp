#include "common/results/cases.hpp"

#include "common/deck/sweep.hpp"

namespace minimove::driver {
namespace {

struct JsonOf {
  template <class Plain>
  Json operator()(const Plain& value) const {
    return value;
  }
  Json operator()(std::complex<double> value) const { return {{"re", value.real()}, {"im", value.imag()}}; }
  Json operator()(const MatrixSpec& spec) const {
    Json matrix =
        spec.kind == MatrixKind::file ? Json{{"file", spec.file}} : Json{{"kind", name_of(spec.kind)}};
    for (const std::string& key : counts_of(spec.kind)) {
      if (const int64_t value = spec.*matrix_fields.at(key); value != unset) matrix[key] = value;
    }
    if (spec.order != MatrixOrder::none) matrix["order"] = name_of(spec.order);
    return matrix;
  }
};

NodePtr node_from_json(const Json& value, const Location& where, size_t depth) {
  if (depth > most_nesting) throw InputError(where, "a case is nested too deeply");
  if (!value.is_object())
    return scalar_node(value.is_string() ? value.get<std::string>() : dump(value), where);
  Node map = map_node(where);
  for (const auto& [key, item] : value.items()) map.set(key, node_from_json(item, where, depth + 1));
  return std::make_shared<Node>(std::move(map));
}

}  // namespace

Json encode(const Settings& settings) {
  Json keys = Json::object();
  for (const Setting& setting : settings)
    keys[std::string(setting.key)] = std::visit(JsonOf(), setting.value);
  return keys;
}

Json encode(const Case& c) {
  Json entry{{"function", c.function->name}};
  entry.update(encode(entry_of(c)));
  return entry;
}

std::vector<Case> decode_cases(const Json& entries, const Location& where) {
  std::vector<DeckEntry> nodes;
  for (const Json& entry : entries) nodes.push_back({node_from_json(entry, where, 0), nullptr, ""});
  return expand_entries(nodes, {}, false);
}

}  // namespace minimove::driver
