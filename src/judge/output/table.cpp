#include "judge/output/table.hpp"

#include <algorithm>

#include "common/model/payback.hpp"
#include "common/model/settings.hpp"
#include "judge/rules/scores.hpp"

namespace minimove::driver {
namespace {

std::string plan_text(const Run& run, const Record& record) {
  const Payback payback = payback_of(run, record);
  return fmt::format("plan {:.2f} x CSR, built in {:.0f} products, {} against {}",
                     record.figures.plan_over_csr, record.figures.plan_products,
                     payback.products ? fmt::format("pays after {:.0f}", *payback.products) : "never pays",
                     name_of(payback.against));
}

constexpr size_t most_columns = 120, widest_name = 24;

/// What tells a problem from the others of its name.
std::string parameters_of(const Run& run, size_t index) {
  const Case& c = run.cases[index];
  const Record& record = run.record(index, 0);
  return (c.name.size() > widest_name ? one_line(c.name) + ": " : "") +
         (c.name == c.function->name ? "" : c.function->name + " ") +
         describe(record.ran() ? run.resolved_case(index, 0) : c) +
         (record.timed() && record.figures.fits_in_cache ? ", which fits in the cache" : "");
}

std::string notes_of(const Run& run, size_t index) {
  const Record& record = run.record(index, 0);
  Names notes{record.algorithm};
  if (record.timed() && record.plan_bytes > 0) notes.push_back(plan_text(run, record));
  if (!record.sampling_reason.empty()) notes.push_back("not interleaved: " + record.sampling_reason);
  if (record.reproducible) notes.emplace_back(*record.reproducible ? "reproducible" : "not reproducible");
  if (record.throttling != "none" && record.throttling != "unavailable")
    notes.push_back("throttled: " + record.throttling);
  if (!record.ran() || run.cases[index].verify) notes.push_back(record.reason);
  notes.erase(std::remove(notes.begin(), notes.end(), ""), notes.end());
  return one_line(join(notes, "; "));
}

/// Each remark follows on the same line if there is room.
void print_wrapped(std::ostream& out, std::string line, const Names& remarks) {
  const auto flush = [&] {
    if (!trim(line).empty()) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  };
  const char* separator = "  ";
  for (const std::string& remark : remarks) {
    if (remark.empty()) continue;
    if (line.size() + 2 + remark.size() > most_columns) {
      flush();
      line = separator = "  ";
    }
    line += std::exchange(separator, "; ") + remark;
  }
  flush();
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
    out << "\nPinned copies: " << rate_text(ceilings.to_device) << " GB/s to the device and "
        << rate_text(ceilings.to_host) << " back";
  out << '\n';
}

std::string speed_up_text(const Run& run, size_t index, std::optional<size_t> peer) {
  if (!peer || is_peer(run.cases[index].variant)) return "";
  if (is_too_noisy(run, index, *peer)) return "too noisy";
  return fmt::format("{:.2f}", mean_seconds(run, *peer) / mean_seconds(run, index));
}

Table::Table(const Run& run) : run_(run) {
  for (const Case& c : run.cases) {
    name_width_ =
        std::clamp(static_cast<int>(one_line(c.name).size()), name_width_, static_cast<int>(widest_name));
    variant_width_ = std::max(variant_width_, static_cast<int>(name_of(c.variant).size()));
    timed_ = timed_ || c.timing;
    has_peers_ = has_peers_ || is_peer(c.variant);
  }
}

void Table::print_header(std::ostream& out) const {
  out << fmt::format("\n{:<{}} {:<5} {:<{}} {:<10}", "name", name_width_, "type", "variant", variant_width_,
                     "status");
  if (timed_) out << fmt::format(" {:>9} {:>7} {:>8} {:>11}", "time", "noise", "GB/s", "of ceiling");
  if (timed_ && has_peers_) out << "  over best peer";
  out << '\n';
}

void Table::print_rows(std::ostream& out, size_t first, size_t end) const {
  const std::optional<size_t> peer = fastest_peer(run_, first, end);
  Names remarks;  // Those on timed rows come after all of them, so that the figures stand together.
  bool described = false;
  for (size_t index = first; index < end; ++index) {
    const Case& c = run_.cases[index];
    const Record& record = run_.record(index, 0);
    if (!record.present || record.no_peer) continue;  // A note at the end names a peer that is lacking.
    const std::string name = c.name.size() > widest_name
                                 ? fmt::format("{:.{}}..", one_line(c.name), widest_name - 2)
                                 : one_line(c.name);
    const Figures& f = record.figures;
    std::string row =
        fmt::format("{:<{}} {:<5} {:<{}} {:<10}", name, name_width_, name_of(c.precision), name_of(c.variant),
                    variant_width_, record.state == State::failed ? "FAILED" : name_of(record.state));
    if (record.timed()) {
      row += fmt::format(" {:>9} {:6.1f}% {:>8} {:>11} {:>15}", seconds_text(f.seconds.median),
                         100 * f.seconds.spread, rate_text(f.rate),
                         f.share > 0 ? fmt::format("{:.0f}%", 100 * f.share) : "",
                         speed_up_text(run_, index, peer));
    }
    const std::string parameters = std::exchange(described, true) ? "" : parameters_of(run_, index);
    const std::string notes = notes_of(run_, index);
    if (record.timed()) {
      remarks.push_back(parameters);
      if (!notes.empty()) remarks.push_back(name_of(c.variant) + ": " + notes);
    }
    print_wrapped(out, row, record.timed() ? Names() : Names{parameters, notes});
  }
  if (!remarks.empty()) print_wrapped(out, "  ", remarks);
}

}  // namespace minimove::driver
