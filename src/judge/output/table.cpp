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

}  // namespace minimove::driver
