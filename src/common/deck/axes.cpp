#include "common/deck/axes.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/deck/collection.hpp"
#include "common/deck/keys.hpp"
#include "common/deck/matrix_keys.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

void sweep_map(const Node& map, NumberKind kind, std::vector<NodePtr>& out) {
  std::vector<Axis> axes;
  for (const Node::Entry& entry : map.entries)
    axes.push_back({entry.key, values_of(entry.key, entry.value, kind)});
  auto total = static_cast<double>(out.size());
  count_cases(total, count_of(axes), map.where);
  for_each_choice(sizes_of(axes), [&](const std::vector<size_t>& choice) {
    Node one = map;
    for (size_t i = 0; i < axes.size(); ++i) one.entries[i].value = axes[i].values[choice[i]];
    out.push_back(std::make_shared<Node>(std::move(one)));
  });
}

/// Looks in the folder of --matrices-dir, and beside the deck if that gives no file.
std::optional<Names> files_named(const std::string& name, const DeckEntry& entry) {
  std::optional<Names> files = list_collection(name, entry.directory);
  if (entry.matrices_directory.empty()) return files;
  std::error_code ignored;
  if (!files && std::filesystem::exists(std::filesystem::path(entry.directory) / name, ignored)) return files;
  if (std::filesystem::path(name).is_relative() &&
      !std::filesystem::is_directory(entry.matrices_directory, ignored))
    throw InputError(Location("--matrices-dir"), one_line(entry.matrices_directory) + " is not a folder");
  std::optional<Names> others = list_collection(name, entry.matrices_directory);
  return others && (!others->empty() || !files) ? others : files;
}

}  // namespace

std::vector<NodePtr> values_of(const std::string& key, const NodePtr& node, NumberKind kind) {
  std::vector<NodePtr> values = flattened(node);
  if (values.empty())
    throw InputError(node->where, fmt::format("'{}' is an empty list, which would leave no cases", key));
  for (size_t i = 1; i < values.size(); ++i) {
    // YAML reads [1,000] as the two values 1 and 000.
    const std::string& text = values[i]->text;
    if (text.size() == 3 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string::npos) {
      throw InputError(values[i]->where,
                       fmt::format("'{}': {} could be one number or two; write 1000 or 1_000, with no comma",
                                   key, quote(values[i - 1]->text + "," + text)));
    }
  }
  std::vector<NodePtr> written_out;
  for (const NodePtr& value : values)
    key != "matrix" && is_range(*value) ? add_range(key, *value, kind, written_out)
                                        : written_out.push_back(value);
  return written_out;
}

std::vector<size_t> sizes_of(const std::vector<Axis>& axes) {
  std::vector<size_t> sizes;
  sizes.reserve(axes.size());
  for (const Axis& axis : axes) sizes.push_back(axis.values.size());
  return sizes;
}

double count_of(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

Axis axis_of(const Function& function, const std::string& key, const NodePtr& node, const Node& overrides) {
  Axis axis{key, {}};
  const NumberKind kind = takes_count(function, key) ? NumberKind::whole : NumberKind::real;
  for (const NodePtr& value : values_of(key, node, kind)) {
    if (!value->is_map()) {
      axis.values.push_back(value);
    } else if (key != "matrix") {
      sweep_map(*value, NumberKind::real, axis.values);
    } else {
      Node matrix = checked_map("'matrix'", *value, all_matrix_keys());
      for (const Node::Entry& setting : overrides.entries) {
        const std::string inner = setting.key.rfind("matrix.", 0) == 0 ? setting.key.substr(7) : "";
        if (!inner.empty() && matrix_takes(matrix, inner)) matrix.set(inner, setting.value);
      }
      sweep_map(matrix, NumberKind::whole, axis.values);
    }
  }
  return axis;
}

void expand_collections(Axis& matrices, const DeckEntry& entry) {
  for (const NodePtr& matrix : std::exchange(matrices.values, {})) {
    const NodePtr file = matrix->find("file");
    const std::optional<Names> files = file ? files_named(read_path("file", *file), entry) : std::nullopt;
    const std::string no_match =
        files && files->empty() ? quote(file->text) + " stands for no matrix file; see --matrices-dir" : "";
    if (!no_match.empty() && !read_matrix(*matrix).optional) throw InputError(file->where, no_match);
    if (!files || files->empty()) {
      matrices.values.push_back(matrix);
      if (files) matrices.collected[matrix] = no_match;
      continue;
    }
    auto total = static_cast<double>(matrices.values.size());
    count_cases(total, static_cast<double>(files->size()), file->where);
    for (std::string name : *files) {
      const bool utf8 = is_utf8(name);
      if (!utf8)
        std::replace_if(
            name.begin(), name.end(), [](unsigned char byte) { return byte > 127; }, '?');
      Node one = *matrix;
      one.set("file", scalar_node(name, file->where));
      matrices.values.push_back(std::make_shared<Node>(std::move(one)));
      matrices.collected[matrices.values.back()] = utf8 ? "" : name + ": its name is not UTF-8; rename it";
    }
  }
}

}  // namespace minimove::driver
