#include "judge/output/table.hpp"

#include <algorithm>

#include "common/model/payback.hpp"
#include "common/model/settings.hpp"
#include "judge/output/closing_lines.hpp"
#include "judge/output/joint_lines.hpp"
#include "judge/rules/health.hpp"
#include "judge/rules/summary.hpp"

namespace minimove::driver {
namespace {

std::string plan_text(const Run& run, const Record& record) {
  const Payback payback = payback_of(run, record);
  return fmt::format("plan {:.2f} x CSR, built in {:.0f} products, {} against {}",
                     record.figures.plan_over_csr, record.figures.plan_products,
                     payback.products ? fmt::format("pays after {:.0f}", *payback.products) : "never pays",
                     name_of(payback.against));
}

std::string notes_of(const Run& run, size_t index, bool with_parameters) {
  const Record& record = run.record(index, 0);
  Names notes;
  if (with_parameters) {
    const Case& c = run.cases[index];
    const std::string parameters = describe(record.ran() ? run.resolved_case(index, 0) : c);
    notes.push_back((c.name == c.function->name ? "" : c.function->name + " ") + parameters);
  }
  notes.push_back(record.algorithm);
  if (record.timed() && record.plan_bytes > 0) notes.push_back(plan_text(run, record));
  if (record.sampling == Sampling::interleaved) notes.emplace_back("interleaved");
  if (!record.sampling_reason.empty()) notes.push_back("not interleaved: " + record.sampling_reason);
  if (record.reproducible) notes.emplace_back(*record.reproducible ? "reproducible" : "not reproducible");
  if (record.throttling != "none" && record.throttling != "unavailable")
    notes.push_back("throttled: " + record.throttling);
  if (!record.ran() || run.cases[index].verify) notes.push_back(record.reason);
  notes.erase(std::remove(notes.begin(), notes.end(), ""), notes.end());
  return one_line(join(notes, "; "));
}

void print_spreads(std::ostream& out, const Run& run, const MachineSummary& machine) {
  // The ranks of a distributed product share its time, and it has a table of its own.
  const auto is_shown = [&](const Spread& row) {
    return !run.cases[row.index].distributed || row.spread > 0;
  };
  if (std::none_of(machine.cases.begin(), machine.cases.end(), is_shown)) return;
  out << fmt::format("{:>9} {:>9} {:>9} {:>7} {:>6}  case\n", "min GB/s", "mean", "max", "spread", "ranks");
  for (const Spread& row : machine.cases) {
    if (!is_shown(row)) continue;
    out << fmt::format("{:>9} {:>9} {:>9} {:6.1f}% {:6}  {}\n", rate_text(row.min), rate_text(row.mean),
                       rate_text(row.max), 100 * row.spread, row.ranks, run.case_text(row.index));
    for (const Norm& norm : row.norms) {
      out << fmt::format(
          "{:46}median {}, allowance {:g}%{}\n", "", rate_text(norm.median), 100 * norm.allowance,
          row.norms.size() > 1 ? fmt::format(", for {} of {}", norm.ranks, one_line(norm.kind)) : "");
    }
  }
}

void print_named_ranks(std::ostream& out, const Run& run, const MachineSummary& machine) {
  std::map<size_t, Names> unusual = unusual_devices(run);
  // A device's findings stand where it is first named.
  const auto print = [&](const char* heading, const std::vector<size_t>& ranks) {
    for (const size_t rank : ranks) {
      const auto findings = unusual.extract(rank);
      out << heading << ": " << run.rank_text(rank) << (findings ? ": " + join(findings.mapped(), "; ") : "")
          << '\n';
    }
  };
  print("Slow", machine.slow);
  print("Failed", machine.failed);
  print("Lost", machine.lost);
  for (const ShortHost& host : machine.short_hosts)
    out << fmt::format("Short of devices: {}, with {} of {}\n", one_line(host.host), host.devices,
                       host.expected);
  while (!unusual.empty()) print("Unusual", {unusual.begin()->first});
  print("Shares its device", machine.shared_devices);
  print("Far from its GPU", machine.far_from_gpu);
}

void print_run_warnings(std::ostream& out, const Run& run) {
  std::map<std::string, std::vector<size_t>> warned;
  for (size_t rank = 0; rank < run.ranks(); ++rank) {
    if (const auto& system = run.systems[rank]) {
      for (const std::string& warning : system->warnings) warned[warning].push_back(rank);
    }
  }
  for (const auto& [warning, ranks] : warned)
    out << "Warning" << (run.ranks() > 1 ? " on " + run.ranks_text(ranks) : "") << ": " << one_line(warning)
        << '\n';
}

void print_drift(std::ostream& out, const Run& run) {
  for (size_t index = 0; index < run.cases.size(); ++index) {
    size_t worst = 0;
    for (size_t rank = 1; rank < run.ranks(); ++rank) {
      if (std::abs(run.record(index, rank).soak.drift()) > std::abs(run.record(index, worst).soak.drift()))
        worst = rank;
    }
    const Record& record = run.record(index, worst);
    if (record.is(State::failed))
      out << "Soak: " << run.case_text(index) << " failed: " << one_line(record.reason) << '\n';
    if (!record.timed()) continue;
    out << fmt::format("Soak: time drifted by {:+.1f}% over {} passes: ", 100 * record.soak.drift(),
                       record.soak.count)
        << run.case_text(index) << (run.ranks() > 1 ? ", most on " + run.rank_text(worst) : "") << '\n';
  }
}

void print_verdict(std::ostream& out, const char* heading, const char* verdict, const Judgement& judgement) {
  if (!judgement.applies) return;
  out << heading << verdict << '\n';
  for (const std::string& reason : judgement.reasons) out << "  - " << reason << '\n';
}

}  // namespace

void print_system(std::ostream& out, const System& system) {
  const Build& build = system.build;
  const Device& device = system.device;
  out << one_line(fmt::format("miniMove {} ({}{}), Kokkos {}, {}, {} host threads", build.version,
                              build.commit.substr(0, 12), build.dirty ? ", modified" : "", build.kokkos,
                              build.backend, system.cpu.threads))
      << '\n'
      << one_line(fmt::format("{} on {}: {} of memory, {} of last-level cache", device.name, system.host,
                              bytes_text(static_cast<double>(device.memory_bytes)),
                              bytes_text(static_cast<double>(device.cache_bytes))))
      << '\n';
  if (!system.launch.tuning_sha256.empty())
    out << one_line("Launch parameters from the tuning with SHA-256 " + system.launch.tuning_sha256) << '\n';
  const Ceilings& ceilings = system.ceilings;
  if (ceilings.copy == 0) return;
  out << fmt::format("Ceiling: {} GB/s read plus written, by {} (copy {}, read {}, update {})",
                     rate_text(ceilings.best()), ceilings.best_pattern(), rate_text(ceilings.copy),
                     rate_text(ceilings.read), rate_text(ceilings.update));
  if (device.gpu)
    out << "; pinned, " << rate_text(ceilings.to_device) << " to the device and "
        << rate_text(ceilings.to_host) << " back";
  out << '\n';
}

Table::Table(const Run& run) : run_(run) {
  for (const Case& c : run.cases) {
    name_width_ = std::clamp(static_cast<int>(one_line(c.name).size()), name_width_, 40);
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
    if (!record.present) continue;
    const Figures& f = record.figures;
    out << fmt::format("{:<{}} {:<5} {:<{}} {:<10} ", one_line(c.name), name_width_, name_of(c.precision),
                       name_of(c.variant), variant_width_,
                       record.state == State::failed ? "FAILED" : name_of(record.state));
    if (record.timed()) {
      const std::string ratio = peer && !is_peer(c.variant)
                                    ? fmt::format("{:.2f}", mean_seconds(run_, *peer) / f.seconds.median)
                                    : "";
      out << fmt::format("{:>9} {:>9} {:5.1f}% {:>8} {:>7} {:>7} {:>7} {:>7}  ",
                         seconds_text(f.seconds.median), seconds_text(f.seconds.min), 100 * f.seconds.spread,
                         rate_text(f.rate), f.gflops > 0 ? rate_text(f.gflops).c_str() : "",
                         f.share > 0 ? fmt::format("{:.0f}%", 100 * f.share).c_str() : "",
                         f.fits_in_cache ? "fits" : fmt::format("{:.1f}", f.cache_multiple), ratio);
    }
    out << notes_of(run_, index, index == first) << '\n';
  }
}

void print_summary(std::ostream& out, const Run& run, const Summary& summary) {
  out << '\n';
  if (summary.machine) {
    print_spreads(out, run, *summary.machine);
    print_links(out, run, *summary.machine);
    print_named_ranks(out, run, *summary.machine);
  }
  print_distributed(out, run);
  print_run_warnings(out, run);
  if (run.duration > 0) print_drift(out, run);
  print_skipped_files(out, run);
  print_standings(out, run);
  for (const std::string& remark : summary.remarks) out << "Remark: " << remark << '\n';
  out << summary.passed << " passed, " << summary.failed << " failed, " << summary.skipped << " skipped";
  if (summary.unverified > 0) out << ", " << summary.unverified << " unverified";
  if (!summary.complete) out << "; INCOMPLETE, with " << summary.missing << " not run";
  out << '\n';
  if (summary.total == summary.skipped) out << "Nothing ran, so this is no success.\n";
  for (const Score& score : summary.scores)
    out << "Score, " << name_of(score.tier) << ": "
        << (score.rate ? rate_text(*score.rate) + " GB/s" : "none") << '\n';
  print_verdict(out, "Verdict: ", summary.verdict_name(), summary.validity);
  print_verdict(out, "Acceptance: ", summary.acceptance_name(), summary.acceptance);
  if (!summary.acceptance.failed() && !summary.provisos.empty())
    out << "  - " << proviso_text(summary) << '\n';
}

}  // namespace minimove::driver
