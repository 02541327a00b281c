// One libFuzzer target for all our parsers. The first line of an input names the parser, and the rest is
// the file. A parser may refuse anything, but only with an InputError.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "driver/deck/host_list.hpp"
#include "driver/formats/comparison.hpp"
#include "driver/formats/mismatches.hpp"
#include "driver/formats/table.hpp"
#include "driver/kernels/registry.hpp"
#include "driver/problem/entries.hpp"
#include "driver/rocm/dialect.hpp"
#include "driver/rocm/tests.hpp"

namespace minimove::driver {
namespace {

void parse_result(const std::string& path) {
  const RunFile file = read_run_file(path, registry());
  const Audit derived = audit(file.run);
  std::ostringstream out;
  mismatches_of(file, derived);
  print_summary(out, derived.run, derived.summary);
  print_comparison(out, compare(file.run, file.run, 0.05));
}

/// A few bytes can describe a matrix that takes gigabytes, which the driver would skip.
void parse_matrix(const std::string& path) {
  Entries entries = read_entries(path);
  if (std::max(entries.rows, entries.expanded()) < 1'000'000) to_csr(std::move(entries));
}

/// The input is a rocblas_common.yaml, and then the data file that it lays out.
void parse_rocblas_data(const std::string& path) {
  std::ostringstream both;
  both << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = both.str();
  const size_t start = std::min(text.find(std::string("rocBLAS") + '\0'), text.size());
  if (text.find('/') < start) return;
  const std::string layout = path + ".yaml";
  std::ofstream(layout, std::ios::binary) << text.substr(0, start);
  std::ofstream(path, std::ios::binary) << text.substr(start);
  ForeignTests foreign;
  for (const RocmTest& test : read_binary_tests(path, layout, foreign)) translate_rocm(test, "");
}

struct Parser {
  void (*parse)(const std::string& path);
  bool names_files = false;  ///< A path with a slash would then reach outside the fuzzer's own folder.
};

/// A kind is also the ending of the file's name.
const std::map<std::string, Parser> parsers{
    {"yaml", {[](const std::string& path) { describe_deck(load_any_deck({{path}})); }, true}},
    {"hosts", {[](const std::string& path) { read_host_list(path); }}},
    {"json", {parse_result}},
    {"mtx", {parse_matrix}},
    {"csr", {parse_matrix}},
    {"smtx", {parse_matrix}},
    {"bsmtx", {parse_matrix}},
    {"rocsparseio", {parse_matrix}},
    {"data", {parse_rocblas_data}}};

bool is_wanted(const std::string& kind) {
  static const char* const kinds = std::getenv("MINIMOVE_FUZZ_KINDS");
  return kinds == nullptr || *kinds == '\0' ||
         fmt::format(" {} ", kinds).find(" " + kind + " ") != std::string::npos;
}

}  // namespace
}  // namespace minimove::driver

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace minimove::driver;
  const std::string input(data, data + size);
  const std::string kind = input.substr(0, input.find('\n'));
  const auto parser = parsers.find(kind);
  if (parser == parsers.end() || !is_wanted(kind) ||
      (parser->second.names_files && input.find('/') != std::string::npos))
    return 0;
  const std::string path = fmt::format("input-{}.{}", getpid(), kind);
  std::ofstream(path, std::ios::binary) << input.substr(std::min(size, kind.size() + 1));
  try {
    parser->second.parse(path);
  } catch (const InputError&) {
  }
  unlink(path.c_str());
  unlink((path + ".yaml").c_str());
  return 0;
}
