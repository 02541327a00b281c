#include "driver/formats/table.hpp"

#include "driver/model/settings.hpp"
#include "driver/model/sizing.hpp"
#include "driver/verdict/summary.hpp"

namespace minimove::driver {
namespace {

std::string rate_text(double rate) {
  return fmt::format("{:.{}f}", rate, rate >= 1000 ? 0 : rate >= 100 ? 1 : 2);
}

std::string plan_text(const Json& plan) {
  std::string text = fmt::format("plan {:.2f} x CSR", plan["over_csr"].get<double>());
  if (!plan.contains("seconds")) return text;
  const Json& break_even = plan["break_even_products"];
  return text + fmt::format(", built in {:.0f} products, ", plan["products"].get<double>()) +
         (break_even.is_null() ? "never pays" : fmt::format("pays after {:.0f}", break_even.get<double>()));
}

std::string notes_of(const RunFile& run, size_t index, bool with_parameters) {
  const Record& record = run.record(index, 0);
  const Json fields = Json::parse(record.text);
  Names notes;
  if (with_parameters) {
    const Case& c = run.cases[index];
    const std::string parameters = describe(record.ran() ? resolve_size(c, Machine(run.system())) : c);
    notes.push_back((c.name == c.function->name ? "" : c.function->name + " ") + parameters);
  }
  if (fields.contains("algorithm")) notes.push_back(fields["algorithm"]);
  if (record.timed() && fields.contains("plan")) notes.push_back(plan_text(fields["plan"]));
  if (fields.contains("reproducible"))
    notes.emplace_back(fields["reproducible"] == true ? "reproducible" : "not reproducible");
  if (const std::string throttling = fields.value("throttling", "none");
      throttling != "none" && throttling != "unavailable") {
    notes.push_back("throttled: " + throttling);
  }
  if (!record.ran()) notes.push_back(record.reason);
  notes.erase(std::remove(notes.begin(), notes.end(), ""), notes.end());
  return join(notes, "; ");
}

void print_spreads(std::ostream& out, const RunFile& run, const Json& machine) {
  if (run.ranks() == 1 || machine["cases"].empty()) return;
  out << fmt::format("{:>9} {:>9} {:>9} {:>7} {:>6}  case\n", "min GB/s", "mean", "max", "spread", "ranks");
  for (const Json& row : machine["cases"]) {
    out << fmt::format("{:>9} {:>9} {:>9} {:6.1f}% {:6}  ", rate_text(row["min"]), rate_text(row["mean"]),
                       rate_text(row["max"]), 100 * row["spread"].get<double>(), row["ranks"].get<size_t>())
        << run.case_text(row["case"]) << '\n';
  }
}

void print_named_ranks(std::ostream& out, const RunFile& run, const Json& machine) {
  const std::pair<const char*, const char*> lists[] = {{"slow", "Slow"},
                                                       {"failed", "Failed"},
                                                       {"lost", "Lost"},
                                                       {"shared_devices", "Shares its device"},
                                                       {"far_from_gpu", "Far from its GPU"}};
  for (const auto& [key, heading] : lists) {
    for (const Json& entry : machine.value(key, Json::array()))
      out << heading << ": " << run.rank_text(entry["rank"]) << '\n';
  }
}

void print_run_warnings(std::ostream& out, const RunFile& run) {
  std::map<std::string, std::vector<size_t>> warned;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (!run.systems[rank].contains("warnings")) continue;
    for (const Json& warning : run.systems[rank]["warnings"])
      warned[warning.get<std::string>()].push_back(rank);
  }
  for (const auto& [warning, ranks] : warned)
    out << "Warning" << (run.ranks() > 1 ? " on " + ranks_text(run, ranks) : "") << ": " << one_line(warning)
        << '\n';
}

void print_drift(std::ostream& out, const RunFile& run) {
  for (size_t index = 0; index < run.cases.size(); ++index) {
    size_t worst = 0;
    for (size_t rank = 1; rank < run.ranks(); ++rank) {
      if (std::abs(run.record(index, rank).figures.drift) > std::abs(run.record(index, worst).figures.drift))
        worst = rank;
    }
    const Record& record = run.record(index, worst);
    if (record.present() && record.figures.state == State::failed)
      out << "Soak: " << run.case_text(index) << " failed: " << record.reason << '\n';
    if (!record.timed()) continue;
    out << fmt::format("Soak: time drifted by {:+.1f}% over {} passes: ", 100 * record.figures.drift,
                       record.figures.passes)
        << run.case_text(index) << (run.ranks() > 1 ? ", most on " + run.rank_text(worst) : "") << '\n';
  }
}

void print_verdict(std::ostream& out, const char* heading, const Json& verdict, const Json& reasons) {
  if (verdict.is_null()) return;
  out << heading << verdict.get<std::string>() << '\n';
  for (const Json& reason : reasons) out << "  - " << reason.get<std::string>() << '\n';
}

}  // namespace

void print_system(std::ostream& out, const Json& system) {
  const Machine machine(system);
  const auto text = [](const Json& value) { return one_line(value.get<std::string>()); };
  out << "miniMove " << text(system["version"]) << " (" << text(system["commit"]).substr(0, 12)
      << (system["dirty"] == true ? ", modified" : "") << "), Kokkos " << text(system["kokkos"]) << ", "
      << text(system["backend"]) << ", " << system["cpu"]["threads"] << " host threads\n"
      << text(system["device"]["name"]) << " on " << one_line(machine.host) << ": "
      << bytes_text(static_cast<double>(machine.memory_bytes)) << " of memory, "
      << bytes_text(static_cast<double>(machine.cache_bytes)) << " of last-level cache\n";
  if (machine.copy == 0) return;
  out << "Copy ceiling: " << rate_text(machine.copy) << " GB/s, read plus written";
  if (machine.gpu)
    out << "; pinned, " << rate_text(machine.to_device) << " to the device and " << rate_text(machine.to_host)
        << " back";
  out << '\n';
}

Table::Table(const RunFile& run) : run_(run) {
  for (const Case& c : run.cases) {
    name_width_ = std::clamp(static_cast<int>(c.name.size()), name_width_, 40);
    variant_width_ = std::max(variant_width_, static_cast<int>(name_of(c.variant).size()));
    timed_ = timed_ || c.timing;
  }
}

void Table::print_header(std::ostream& out) const {
  out << fmt::format("\n{:<{}} {:<5} {:<{}} {:<10} ", "name", name_width_, "type", "variant", variant_width_,
                     "status");
  if (timed_)
    out << fmt::format("{:>9} {:>9} {:>6} {:>8} {:>7} {:>7} {:>7} {:>7}  ", "median", "min", "spread", "GB/s",
                       "GFLOP/s", "ceiling", "x cache", "x peer");
  out << "details\n";
}

void Table::print_rows(std::ostream& out, size_t first, size_t end) const {
  const std::optional<size_t> peer = fastest_peer(run_, first, end);
  for (size_t index = first; index < end; ++index) {
    const Case& c = run_.cases[index];
    const Record& record = run_.record(index, 0);
    if (!record.present()) continue;
    const Record::Figures& f = record.figures;
    out << fmt::format("{:<{}} {:<5} {:<{}} {:<10} ", one_line(c.name), name_width_, name_of(c.precision),
                       name_of(c.variant), variant_width_,
                       f.state == State::failed ? "FAILED" : name_of(f.state));
    if (record.timed()) {
      const std::string ratio =
          peer && !is_peer(c.variant) ? fmt::format("{:.2f}", mean_seconds(run_, *peer) / f.median) : "";
      out << fmt::format("{:>9} {:>9} {:5.1f}% {:>8} {:>7} {:>7} {:>7} {:>7}  ", seconds_text(f.median),
                         seconds_text(f.min), 100 * f.spread, rate_text(f.rate),
                         f.gflops > 0 ? rate_text(f.gflops).c_str() : "",
                         f.share > 0 ? fmt::format("{:.0f}%", 100 * f.share).c_str() : "",
                         f.fits_in_cache ? "fits" : fmt::format("{:.1f}", f.cache_multiple), ratio);
    }
    out << notes_of(run_, index, index == first) << '\n';
  }
}

void print_summary(std::ostream& out, const RunFile& run, const Json& summary) {
  out << '\n';
  if (summary.contains("machine")) {
    print_spreads(out, run, summary["machine"]);
    print_named_ranks(out, run, summary["machine"]);
  }
  print_run_warnings(out, run);
  if (run.duration > 0) print_drift(out, run);
  out << summary["passed"] << " passed, " << summary["failed"] << " failed, " << summary["skipped"]
      << " skipped";
  if (summary["unverified"] > 0) out << ", " << summary["unverified"] << " unverified";
  if (summary["complete"] != true) out << "; INCOMPLETE, with " << summary["missing"] << " not run";
  out << '\n';
  if (summary["total"] == summary["skipped"]) out << "Nothing ran, so this is no success.\n";
  for (const auto& [tier, score] : summary["score"].items()) {
    out << "Score, " << tier << ": " << (score.is_null() ? "none" : rate_text(score) + " GB/s") << '\n';
  }
  print_verdict(out, "Verdict: ", summary["verdict"], summary["reasons"]);
  print_verdict(out, "Acceptance: ", summary["acceptance"], summary["acceptance_reasons"]);
}

}  // namespace minimove::driver
