// One libFuzzer target for all our parsers. The first line of an input names the parser, and the rest is
// the file. A parser may refuse anything, but only with an InputError.
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "driver/deck/host_list.hpp"
#include "driver/formats/comparison.hpp"
#include "driver/formats/mismatches.hpp"
#include "driver/formats/table.hpp"
#include "driver/kernels/registry.hpp"
#include "driver/problem/entries.hpp"
#include "driver/rocm/dialect.hpp"

namespace minimove::driver {
namespace {

void parse(const std::string& kind, const std::string& path) {
  if (kind == "yaml") {
    describe_deck(load_any_deck({{path}}));
  } else if (kind == "hosts") {
    read_host_list(path);
  } else if (kind == "json") {
    const RunFile file = read_run_file(path, registry());
    const Audit derived = audit(file.run);
    std::ostringstream out;
    mismatches_of(file, derived);
    print_summary(out, derived.run, derived.summary);
    print_comparison(out, compare(file.run, file.run, 0.05));
  } else if (Entries entries = read_entries(path); entries.rows < 1'000'000) {
    to_csr(std::move(entries));
  }
}

}  // namespace
}  // namespace minimove::driver

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace minimove::driver;
  const std::string input(data, data + size);
  const std::string kind = input.substr(0, input.find('\n'));
  // An absolute path in a deck would reach outside the fuzzer's own folder.
  if (!contains({"yaml", "mtx", "csr", "json", "hosts"}, kind) ||
      (kind == "yaml" && input.find('/') != std::string::npos))
    return 0;
  static const char* const wanted = std::getenv("MINIMOVE_FUZZ_KINDS");
  if (wanted != nullptr && *wanted != '\0' && std::strstr(wanted, kind.c_str()) == nullptr) return 0;
  const std::string path = fmt::format("input-{}.{}", getpid(), kind);
  std::ofstream(path, std::ios::binary) << input.substr(std::min(size, kind.size() + 1));
  try {
    parse(kind, path);
  } catch (const InputError&) {
  }
  unlink(path.c_str());
  return 0;
}
