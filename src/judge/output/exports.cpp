#include "judge/output/exports.hpp"

#include <algorithm>
#include <sstream>

#include "common/results/record.hpp"
#include "judge/output/summary.hpp"
#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csv_text(const std::string& text) {
  const std::string_view visible = trim(text);
  const bool formula = (!visible.empty() && std::string_view("=+-@").find(visible[0]) != std::string::npos) ||
                       text.find_first_of("\t\r") == 0;
  std::string field = formula ? "'" : "";
  for (const char letter : escaped(text)) field.append(letter == '"' ? 2 : 1, letter);
  return field.find_first_of(",;\t\"\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string xml_text(const std::string& text) {
  std::string safe;
  for (const char letter : one_line(text)) {
    if (std::string_view("&<>\"'").find(letter) != std::string::npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// On the record's own rank: over each rival by its name, and over the fastest peer.
Json speed_ups(const Run& run, const Record& record, const std::map<Contender, size_t>& rivals) {
  Json over = Json::object();
  for (const auto& [rival, index] : rivals) {
    const Record& other = run.record(index, record.rank);
    if (!record.timed() || !other.timed()) continue;
    const double ratio = other.figures.seconds.median / record.figures.seconds.median;
    over[name_of(rival)] = ratio;
    if (is_peer(rival)) over["peer"] = std::min(ratio, over.value("peer", ratio));
  }
  return over;
}

struct Junit {
  void add(const std::string& group, const std::string& name, double seconds, const char* outcome,
           const std::string& message) {
    ++counts[outcome];
    ++tests;
    body << "<testcase classname=\"" << xml_text(group) << "\" name=\"" << xml_text(name) << "\" time=\""
         << fmt::format("{:.9f}", seconds) << "\">";
    if (*outcome != '\0') body << '<' << outcome << " message=\"" << xml_text(message) << "\"/>";
    body << "</testcase>\n";
  }

  void add_verdict(const Verdict& verdict) {
    add("minimove", "verdict", 0, verdict.passed() ? "" : "failure", join(lines_of(verdict, true), "; "));
  }

  void write(std::ostream& out, const std::string& suite) {
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"" << xml_text(suite)
        << "\" tests=\"" << tests << "\" failures=\"" << counts["failure"] << "\" errors=\""
        << counts["error"] << "\" skipped=\"" << counts["skipped"] << "\">\n"
        << body.str() << "</testsuite>\n</testsuites>\n";
  }

  std::ostringstream body;
  std::map<std::string, size_t> counts;
  size_t tests = 0;
};

}  // namespace

void write_csv(std::ostream& out, const Run& run) {
  const std::pair<const char*, const char*> columns[] = {{"name", "/name"},
                                                         {"function", "/function"},
                                                         {"precision", "/precision"},
                                                         {"variant", "/variant"},
                                                         {"status", "/status"},
                                                         {"rank", "/rank"},
                                                         {"host", "/host"},
                                                         {"median_seconds", "/seconds/median"},
                                                         {"min_seconds", "/seconds/min"},
                                                         {"spread", "/seconds/spread"},
                                                         {"gbytes_per_s", "/gbytes_per_s"},
                                                         {"gflops_per_s", "/gflops_per_s"},
                                                         {"share_of_ceiling", "/share_of_ceiling"},
                                                         {"working_set_bytes", "/working_set_bytes"},
                                                         {"fits_in_cache", "/fits_in_cache"},
                                                         {"rows", "/matrix/rows"},
                                                         {"cols", "/matrix/cols"},
                                                         {"nnz", "/matrix/nnz"},
                                                         {"algorithm", "/algorithm"},
                                                         {"reason", "/reason"},
                                                         {"params", "/params"},
                                                         {"sampling", "/sampling"},
                                                         {"pays_after_products", "/plan/pays_after_products"},
                                                         {"pays_against", "/plan/pays_against"},
                                                         {"matrix_file", "/params/matrix/file"},
                                                         {"over_baseline", "/over/baseline"},
                                                         {"over_kokkos_kernels", "/over/kokkos-kernels"},
                                                         {"over_vendor", "/over/vendor"},
                                                         {"over_peer", "/over/peer"},
                                                         {"deck_changes", "/deck_changes"},
                                                         {"distributed_ranks", "/distributed/ranks"},
                                                         {"slowest_peer", "/slowest/peer"},
                                                         {"slowest_gbytes_per_s", "/slowest/gbytes_per_s"}};
  std::vector<std::map<Contender, size_t>> rivals(run.cases.size());
  for (Rivals& found : rivals_of(run)) rivals[found.tuned] = std::move(found.others);
  const std::string changes = join(run.deck.changes, " ");
  for (const auto& column : columns) out << (&column == columns ? "" : ",") << column.first;
  out << '\n';
  for (size_t place = 0; place < run.cases.size() * run.ranks(); ++place) {
    const Record& record = run.record(place / run.ranks(), place % run.ranks());
    if (!record.present) continue;
    Json fields = encode(run, record, run.resolved_case(record.index, record.rank));
    fields["over"] = speed_ups(run, record, rivals[record.index]);
    fields["deck_changes"] = changes;
    const auto slowest =
        std::max_element(record.links.begin(), record.links.end(),
                         [](const LinkTime& a, const LinkTime& b) { return a.median < b.median; });
    if (slowest != record.links.end())
      fields["slowest"] = {{"peer", slowest->peer}, {"gbytes_per_s", record.rate_of(*slowest)}};
    for (const auto& column : columns) {
      if (&column != columns) out << ',';
      const Json& value = field_at(fields, column.second);
      if (value.is_null()) continue;
      out << (value.is_string()   ? csv_text(value.get<std::string>())
              : value.is_object() ? csv_text(dump(value))
                                  : dump(value));
    }
    out << '\n';
  }
}

void write_junit(std::ostream& out, const Run& run, const Verdict& verdict) {
  Junit junit;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const std::string name = run.case_text(index);
    for (size_t rank = 0; rank < run.ranks(); ++rank) {
      const Record& record = run.record(index, rank);
      const State state = record.state;
      const char* outcome = !record.present          ? "error"
                            : state == State::failed ? "failure"
                            : state == State::passed ? ""
                                                     : "skipped";
      junit.add(run.cases[index].function->name, run.ranks() > 1 ? name + ", " + run.rank_text(rank) : name,
                record.figures.seconds.median, outcome,
                record.present ? record.reason : "the run ended before this case");
    }
  }
  if (verdict.binding || is_of_machine(run) || run.duration > 0 || counts_of(run).skipped == junit.tests)
    junit.add_verdict(verdict);
  junit.write(out, run.deck.name);
}

void write_junit(std::ostream& out, const std::string& suite, const Verdict& verdict) {
  Junit junit;
  for (const Finding& f : verdict.findings) {
    Names words{name_of(f.code), f.host, f.device, f.about ? f.about->text : ""};
    words.erase(std::remove(words.begin(), words.end(), ""), words.end());
    junit.add(name_of(f.code), join(words, ", "), 0, f.fails ? "failure" : "skipped", sentence_of(f));
  }
  junit.add_verdict(verdict);
  junit.write(out, suite);
}

}  // namespace minimove::driver
