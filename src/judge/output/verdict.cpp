#include "judge/output/verdict.hpp"

#include <algorithm>

namespace minimove::driver {
namespace {

constexpr size_t most_lines_a_code = 50;

std::string place_of(const Finding& f) {
  const bool earlier =
      !f.rank && !f.started.empty() && (f.code == Code::wrong_result || f.code == Code::repaired);
  return one_line((f.rank ? fmt::format("rank {} on ", *f.rank) : "") + f.host +
                  (f.device.empty() ? "" : " (" + f.device + ")") +
                  (earlier ? " in its attempt of " + f.started : ""));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Names lines_of(const Verdict& verdict, bool failing) {
  // The figures in a line are those of its first place.
  struct Cause {
    const Finding* first;
    Names places;
  };
  std::map<Code, std::vector<Cause>> causes;
  std::map<std::tuple<Code, std::string, std::string>, size_t> numbers;
  for (const Finding& f : verdict.findings) {
    if (f.fails != failing) continue;
    std::vector<Cause>& of_code = causes[f.code];
    const auto [number, fresh] =
        numbers.try_emplace({f.code, f.about ? f.about->text : "", f.detail}, of_code.size());
    if (fresh) of_code.push_back({&f});
    if (!f.host.empty()) of_code[number->second].places.push_back(place_of(f));
  }
  Names lines;
  for (auto& [code, of_code] : causes) {
    for (size_t i = 0; i < std::min(of_code.size(), most_lines_a_code); ++i) {
      const Names& places = of_code[i].places;
      lines.push_back(fmt::format("{}: {}{}", name_of(code), sentence_of(*of_code[i].first),
                                  places.empty() ? "" : "; " + first_few(places)));
    }
    if (of_code.size() > most_lines_a_code)
      lines.push_back(fmt::format("{}: and {} more", name_of(code), of_code.size() - most_lines_a_code));
  }
  return lines;
}

void print_verdict(std::ostream& out, const Verdict& verdict) {
  for (const std::string& line : lines_of(verdict, false)) out << "Note: " << line << '\n';
  out << "Verdict: " << verdict.name() << '\n';
  for (const std::string& line : lines_of(verdict, true)) out << "  - " << line << '\n';
  if (const Names hosts = verdict.bad_hosts(); !hosts.empty())
    out << "Bad hosts: " << one_line(join(hosts, " ")) << '\n';
}

Json encode(const Verdict& verdict) {
  Json findings = Json::array();
  for (const Finding& f : verdict.findings) {
    findings.push_back({{"code", name_of(f.code)},
                        {"severity", f.fails ? "fail" : "note"},
                        {"host", text_or_null(f.host)},
                        {"device", text_or_null(f.device)},
                        {"case", f.about ? Json(f.about->name) : Json()},
                        {"variant", f.about ? Json(name_of(f.about->variant)) : Json()},
                        {"value", or_null(f.value)},
                        {"limit", or_null(f.limit)},
                        {"standard", or_null(f.standard)},
                        {"rank", or_null(f.rank)},
                        {"case_index", f.about ? Json(f.about->index) : Json()},
                        {"started", text_or_null(f.started)},
                        {"text", sentence_of(f)}});
  }
  Json fields{{"verdict", verdict.name()}, {"bad_hosts", verdict.bad_hosts()}};
  fields["findings"] = std::move(findings);
  return fields;
}

Json codes_of(const Verdict& verdict) {
  std::map<std::string, size_t> counts;
  for (const Finding& finding : verdict.findings) ++counts[name_of(finding.code)];
  return counts;
}

}  // namespace minimove::driver
