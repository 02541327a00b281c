// One libFuzzer target for all our parsers. The first line of an input names the parser, and the rest is
// the file. A parser may refuse anything, but only with an InputError. scripts/fuzz fills the working folder
// with the files that contracts and bids may name.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "common/deck/host_list.hpp"
#include "common/deck/rocm.hpp"
#include "common/matrix/entries.hpp"
#include "common/results/tuning_file.hpp"
#include "judge/output/closing.hpp"
#include "judge/output/exports.hpp"
#include "judge/output/runs.hpp"
#include "judge/output/summary.hpp"
#include "judge/rules/audit.hpp"
#include "judge/runs/merge.hpp"
#include "judge/terms/contract_file.hpp"

namespace minimove::driver {
namespace {

template <class Work>
void unless_refused(const Work& work) {
  try {
    work();
  } catch (const InputError&) {
  }
}

/// Two hosts, one of them with an earlier attempt.
const Run& sample_machine() {
  static const Run machine = read_audited("machine.json");
  return machine;
}

const Bids& sample_bids() {
  static const Bids bids = read_bids("bids.yaml");
  return bids;
}

Run on_other_hosts(Run run) {
  for (std::string& host : run.hosts) host += "x";
  for (std::optional<System>& system : run.systems) {
    if (system) system->host += "x";
  }
  return run;
}

void judge_and_write(const Run& run, const Contract* contract = nullptr) {
  const Judgement judgement = judge(run, contract);
  std::ostringstream out;
  print_closing(out, run, judgement);
  write_csv(out, run);
  write_junit(out, run, judgement.verdict);
  write_run(out, run, summary_of(run, judgement));
}

void merge_runs(const std::vector<Run>& runs) {
  Merger merger;
  for (size_t i = 0; i < runs.size(); ++i) merger.add(runs[i], {std::to_string(i), std::to_string(i)});
  judge_and_write(merger.finish());
}

void follow_runs(const std::vector<Run>& runs) {
  HistoryBuilder builder(std::nullopt);
  for (size_t i = 0; i < runs.size(); ++i) builder.add(runs[i], {std::to_string(i), std::to_string(i)});
  const MachineHistory history = builder.finish();
  std::ostringstream out;
  print_history(out, history);
  write_history(out, history, Names(runs.size()));
}

void rank_bids(const Bids& bids, const std::function<Run(const Bid&)>& result_of) {
  Ranker ranker(bids, result_of(bids.reference));
  for (const Bid& bid : bids.offers) ranker.add(bid, result_of(bid));
  std::ostringstream out;
  print_ranking(out, ranker.ranking());
  write_ranking(out, ranker.ranking(), "bids.yaml", "");
}

void parse_result(const std::string& path) {
  RunFile file = read_run_file(path);
  // Mismatches are let through, since an edit of the derived fields would hide them.
  const Run run = audit(file).run;
  judge_and_write(run);
  std::ostringstream out;
  print_comparison(out, compare(sample_machine(), run, 0.05));
  Run later = run;
  later.started += "1";
  for (const std::vector<Run>& runs :
       {std::vector{run, on_other_hosts(run), later}, {sample_machine(), run}}) {
    unless_refused([&] { merge_runs(runs); });
    unless_refused([&] { follow_runs(runs); });
  }
  rank_bids(sample_bids(), [&](const Bid& bid) { return bid.name == "A" ? sample_machine() : run; });
}

void parse_contract(const std::string& path) {
  const Contract contract = read_contract(path, {});
  judge_and_write(sample_machine(), &contract);
}

void parse_bids(const std::string& path) {
  rank_bids(read_bids(path), [](const Bid& bid) { return read_audited(bid.result.path); });
}

/// A slash, or one of YAML's escapes that can spell it, would let a path leave the fuzzer's own folder.
bool may_hold_slash(const std::string& text) {
  const Names spellings{"/", "\\x", "\\u", "\\U"};
  return std::any_of(spellings.begin(), spellings.end(),
                     [&](const std::string& spelling) { return text.find(spelling) != std::string::npos; });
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
  if (may_hold_slash(text.substr(0, start))) return;
  const std::string layout = path + ".yaml";
  std::ofstream(layout, std::ios::binary) << text.substr(0, start);
  std::ofstream(path, std::ios::binary) << text.substr(start);
  ForeignTests foreign;
  for (const RocmTest& test : read_binary_tests(path, layout, foreign)) translate_rocm(test, "");
}

struct Parser {
  void (*parse)(const std::string& path);
  bool names_files = false;
};

/// A kind is also the ending of the file's name.
const std::map<std::string, Parser> parsers{
    {"yaml", {[](const std::string& path) { describe_deck(load_deck({{path}})); }, true}},
    {"hosts", {[](const std::string& path) { read_host_list(path); }}},
    {"contract", {parse_contract, true}},
    {"bids", {parse_bids, true}},
    {"tuning", {[](const std::string& path) { read_tuning_file(path); }}},
    {"json", {parse_result}},
    {"mtx", {parse_matrix}},
    {"npz", {parse_matrix}},
    {"csr", {parse_matrix}},
    {"smtx", {parse_matrix}},
    {"bsmtx", {parse_matrix}},
    {"rocsparseio", {parse_matrix}},
    {"data", {parse_rocblas_data}}};

/// Gives one value of a JSON text an extreme one, or that of another field.
void change_value(std::string& text, std::minstd_rand& random) {
  static const Names extremes{
      "0",    "1",    "2",     "-1",   "1e-320",     "1e308", "4294967296", "9223372036854775807",
      "null", "true", "false", "\"\"", "\"failed\"", "[]",    "{}"};
  const auto some_value = [&] {
    const size_t begin = std::min(text.find_first_of(":[", random() % text.size()), text.size() - 1) + 1;
    return std::pair(begin, text.find_first_of(",]}[{", begin) - begin);
  };
  const auto [from, length] = some_value();
  const std::string value =
      random() % 2 == 0 ? extremes[random() % extremes.size()] : text.substr(from, length);
  const auto [to, old_length] = some_value();
  text.replace(to, old_length, value);
}

bool is_wanted(const std::string& kind) {
  static const char* const kinds = std::getenv("MINIMOVE_FUZZ_KINDS");
  return kinds == nullptr || *kinds == '\0' ||
         fmt::format(" {} ", kinds).find(" " + kind + " ") != std::string::npos;
}

}  // namespace
}  // namespace minimove::driver

/// A sample that cannot be read ends the fuzzer here. Later it would pass for a refused input.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  minimove::driver::sample_machine();
  minimove::driver::sample_bids();
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

/// Changed bytes seldom leave a result file sound enough to reach a verdict, so most changes are of values.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  if (text.rfind("json\n", 0) != 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  minimove::driver::change_value(text, random);
  return text.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace minimove::driver;
  const std::string input(data, data + size);
  const std::string kind = input.substr(0, input.find('\n'));
  const auto parser = parsers.find(kind);
  if (parser == parsers.end() || !is_wanted(kind) || (parser->second.names_files && may_hold_slash(input)))
    return 0;
  const std::string path = fmt::format("input-{}.{}", getpid(), kind);
  std::ofstream(path, std::ios::binary) << input.substr(std::min(size, kind.size() + 1));
  unless_refused([&] { parser->second.parse(path); });
  unlink(path.c_str());
  unlink((path + ".yaml").c_str());
  return 0;
}
