#include "common/rocm/dialect.hpp"

#include <algorithm>
#include <filesystem>

#include "common/rocm/tests.hpp"

namespace minimove::driver {
namespace {

class RocmDialect : public Dialect {
 public:
  explicit RocmDialect(std::string matrices_directory) : matrices_(std::move(matrices_directory)) {}

  bool translate(const std::string& path, const std::vector<NodePtr>& documents,
                 std::vector<DeckEntry>& entries) override {
    if (std::none_of(documents.begin(), documents.end(),
                     [](const NodePtr& d) { return is_rocm_document(*d); }))
      return false;
    const std::string directory =
        matrices_.empty() ? std::filesystem::path(path).parent_path().string() : matrices_;
    for (const RocmTest& test : expand_rocm(documents, others_))
      entries.push_back({translate_rocm(test, directory), nullptr, ""});
    return true;
  }

  std::string left_out() const override { return describe(others_); }

 private:
  std::string matrices_;
  ForeignTests others_;
};

}  // namespace

Deck load_any_deck(const DeckOptions& options) {
  RocmDialect rocm(options.matrices_directory);
  return load_deck(options, rocm);
}

}  // namespace minimove::driver
