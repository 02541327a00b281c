// The one verdict: a run passes if no finding fails it.
#pragma once

#include <optional>

#include "common/model/run.hpp"
#include "judge/rules/host_keys.hpp"

namespace minimove::driver {

enum class Code {
#define MINIMOVE_CODE(code, severity, sentence) code,
#include "judge/rules/codes.inc"
#undef MINIMOVE_CODE
};
const char* name_of(Code code);

/// A case, as a finding names it.
struct CaseLabel {
  size_t index;
  std::string name, text;
  Contender variant;
};

/// What does not apply is empty.
struct Finding {
  Code code;
  bool fails;
  std::string host, device;
  std::optional<size_t> rank;  ///< Only of an attempt that counts.
  std::string started;         ///< The start of the attempt.
  std::shared_ptr<const CaseLabel> about;
  std::optional<double> value, limit;
  std::optional<double> standard;    ///< The expected value, where the limit is a margin below that.
  std::string detail;                ///< A name, a flag or a recorded reason.
  std::pair<size_t, size_t> ends{};  ///< The ranks of a slow link.

  Finding& at(double found, std::optional<double> allowed = {}, std::optional<double> expected = {}) {
    value = found, limit = allowed, standard = expected;
    return *this;
  }
  Finding& with(std::string text) {
    detail = std::move(text);
    return *this;
  }
};

/// What was found, without where. Nothing compares or parses it.
std::string sentence_of(const Finding& finding);
/// The same without its case.
std::string predicate_of(const Finding& finding);

struct Verdict {
  /// Whether the run is held to terms, so that what is unverified, ambiguous or changed fails it.
  bool binding = false;
  std::vector<Finding> findings;

  /// With the severity that the table gives the code.
  Finding& add(Code code);
  bool passed() const;
  const char* name() const { return passed() ? "pass" : "fail"; }
  /// Every host that a failing finding names, sorted.
  Names bad_hosts() const;
  /// Gives each host one name: its first in these lists, or else in the findings. The list of expected hosts
  /// goes first, since that is what the scheduler knows.
  void spell_hosts(const HostKeys& keys, std::initializer_list<const Names*> lists);
};

/// Adds findings on the ranks and cases of a run to a verdict.
class Findings {
 public:
  Findings(Verdict& verdict, const Run& run) : verdict_(verdict), run_(run), labels_(run.cases.size()) {}

  static constexpr size_t none = SIZE_MAX;
  /// On the run as a whole, or on one of its cases.
  Finding& of_run(Code code, size_t index = none);
  Finding& of_host(Code code, size_t rank, size_t index = none);
  Finding& of_rank(Code code, size_t rank, size_t index = none);

 private:
  Verdict& verdict_;
  const Run& run_;
  std::vector<std::shared_ptr<const CaseLabel>> labels_;
};

}  // namespace minimove::driver
