#include "judge/output/causes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "judge/output/host_ranges.hpp"
#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

constexpr size_t most_lines = 30, most_ranges = 8;
/// Hosts share a line while each one's shortfall is this close to the next one's.
constexpr double like_shortfalls = 0.03;

using Group = std::vector<const Finding*>;

/// The findings of one code on one host, or on the whole machine.
struct HostCause {
  Code code;
  Group findings;
  double shortfall = 0;  ///< The median.
  std::string devices;

  /// One slow GPU is another fault than a slow rack.
  bool is_partly_slow() const { return shortfall > 0 && !devices.empty() && devices.rfind("all ", 0) != 0; }
};

/// "GPU 2", or "all GPUs". A GPU has the runtime's number, unless its rank saw no other.
class DeviceNames {
 public:
  explicit DeviceNames(const Run* run) : run_(run) {
    for (size_t rank = 0; run != nullptr && rank < run->ranks(); ++rank)
      places_.push_back(counts_[run->hosts[rank]]++);
  }

  std::string of(const Group& findings) {
    std::set<std::string> ids;
    std::set<size_t> ranks;
    for (const Finding* f : findings) {
      if (!f->device.empty()) ids.insert(f->device);
      if (f->rank && run_ != nullptr && run_->systems[*f->rank]) ranks.insert(*f->rank);
    }
    if (ranks.empty())
      return ids.empty() ? "" : fmt::format("{} device{}", ids.size(), ids.size() > 1 ? "s" : "");
    const std::string kind = run_->systems[*ranks.begin()].value().device.gpu ? "GPU" : "device";
    if (const size_t all = counts_[run_->hosts[*ranks.begin()]]; ranks.size() == all)
      return all > 1 ? "all " + kind + "s" : "";
    std::set<size_t> numbers;
    for (const size_t rank : ranks) {
      const std::optional<Gpu>& gpu = run_->systems[rank].value().device.gpu;
      numbers.insert(gpu && gpu->visible > 1 ? gpu->ordinal : places_[rank]);
    }
    return fmt::format("{}{} {}", kind, numbers.size() > 1 ? "s" : "", fmt::join(numbers, ", "));
  }

 private:
  const Run* run_;
  std::map<std::string, size_t> counts_;
  std::vector<size_t> places_;
};

std::vector<HostCause> by_host(const Verdict& verdict, bool failing, const Run* run) {
  std::set<std::string> slow;
  for (const Finding& f : verdict.findings) {
    if (f.code == Code::slow && !f.host.empty()) slow.insert(f.host);
  }
  std::map<std::tuple<Code, std::string, std::string>, Group> groups;
  for (const Finding& f : verdict.findings) {
    // That a slow host also misses floors is no cause of its own.
    const bool follows = (f.code == Code::under_floor || f.code == Code::spread) && slow.count(f.host) != 0;
    if (f.fails == failing)
      groups[{follows ? Code::slow : f.code, f.host, f.code == Code::under_score ? f.detail : ""}].push_back(
          &f);
  }
  DeviceNames devices(run);
  std::vector<HostCause> causes;
  for (const auto& [key, findings] : groups) {
    std::vector<double> shortfalls;
    for (const Finding* f : findings) {
      if (f->code == std::get<0>(key)) shortfalls.push_back(shortfall_of(*f));
    }
    causes.push_back({std::get<0>(key), findings, statistics_of(shortfalls).median, devices.of(findings)});
  }
  const auto order = [](const HostCause& c) {
    return std::tuple(c.shortfall > 0, c.code, !c.findings[0]->host.empty(), !c.is_partly_slow(),
                      -c.shortfall);
  };
  std::stable_sort(causes.begin(), causes.end(),
                   [&](const auto& a, const auto& b) { return order(a) < order(b); });
  return causes;
}

std::string label_of(Code code, double least, double most) {
  std::string words = code == Code::missing_host ? "missing" : name_of(code);
  std::replace(words.begin(), words.end(), '_', ' ');
  if (most == 0) return words;
  const std::string low = fmt::format("{:.0f}", 100 * least), high = fmt::format("{:.0f}", 100 * most);
  if (most - least > like_shortfalls) return fmt::format("{}-{}% {}", low, high, words);
  const double middle = 50 * (least + most);
  return fmt::format("{:.{}f}% {}", middle, middle < 1 ? 1 : 0, words);
}

Cause joined(const HostCause* first, const HostCause* end) {
  Cause cause{first->code, {}, label_of(first->code, end[-1].shortfall, first->shortfall)};
  std::set<std::string> devices, names, sentences;
  std::set<size_t> cases;
  for (const HostCause* own = first; own != end; ++own) {
    if (!own->findings[0]->host.empty()) cause.hosts.push_back(own->findings[0]->host);
    devices.insert(own->devices);
    for (const Finding* f : own->findings) {
      if (f->about && cases.insert(f->about->index).second) names.insert(f->about->name);
      if ((!f->about || f->host.empty()) && f->code != Code::missing_host && sentences.size() < 2)
        sentences.insert(predicate_of(*f));
    }
  }
  Names parts;
  if (names.size() == 1) parts.push_back(one_line(*names.begin()));
  if (const std::string which = devices.size() > 1 ? "various devices" : *devices.begin(); !which.empty())
    parts.push_back(which);
  if (names.size() > 1) parts.push_back(fmt::format("in {} cases", cases.size()));
  cause.where = join(parts, ", ");
  if (!sentences.empty())
    cause.where +=
        (parts.empty() ? "" : ": ") + *sentences.begin() + (sentences.size() > 1 ? ", and the like" : "");
  return cause;
}

std::string hosts_text(const Cause& cause) {
  return cause.hosts.empty() ? "the machine" : host_ranges(cause.hosts, most_ranges);
}

void print_lines(std::ostream& out, const std::vector<Cause>& causes, const char* lead) {
  const size_t shown = std::min(causes.size(), most_lines);
  size_t hosts = 0, labels = 0;
  for (size_t i = 0; i < shown; ++i) {
    hosts = std::max(hosts, std::min<size_t>(hosts_text(causes[i]).size(), 32));
    labels = std::max(labels, causes[i].label.size());
  }
  for (size_t i = 0; i < shown; ++i) {
    const Cause& c = causes[i];
    out << lead << trim(fmt::format("{:<{}}   {:<{}}   {}", hosts_text(c), hosts, c.label, labels, c.where))
        << '\n';
  }
  if (shown < causes.size())
    out << lead << "and " << causes.size() - shown << " more causes, which audit --json has\n";
}

}  // namespace

double shortfall_of(const Finding& f) {
  if (f.code == Code::drift) return 1 - 1 / (1 + f.value.value());
  const bool of_rate = f.code == Code::slow || f.code == Code::under_floor || f.code == Code::declined;
  return of_rate ? 1 - f.value.value() / f.standard.value_or(f.limit.value()) : 0;
}

std::vector<Cause> causes_of(const Verdict& verdict, bool failing, const Run* run) {
  const std::vector<HostCause> all = by_host(verdict, failing, run);
  const auto are_alike = [](const HostCause& a, const HostCause& b) {
    return a.code == b.code && !a.findings[0]->host.empty() && a.is_partly_slow() == b.is_partly_slow() &&
           a.shortfall - b.shortfall <= like_shortfalls;
  };
  std::vector<Cause> causes;
  for (size_t first = 0, end = 1; first < all.size(); first = end++) {
    while (end < all.size() && are_alike(all[end - 1], all[end])) ++end;
    causes.push_back(joined(all.data() + first, all.data() + end));
  }
  return causes;
}

std::string headline_of(const Verdict& verdict, size_t hosts) {
  const std::string all = fmt::format("{} host{}", hosts, hosts == 1 ? "" : "s");
  if (verdict.passed()) return "PASS: " + all;
  const size_t bad = verdict.bad_hosts().size();
  return bad > 0 ? fmt::format("FAIL: {} of {}", bad, all) : "FAIL: the machine as a whole, of " + all;
}

void print_causes(std::ostream& out, const Verdict& verdict, size_t hosts, const Run* run) {
  if (hosts < 2) return;
  out << headline_of(verdict, hosts) << '\n';
  print_lines(out, causes_of(verdict, true, run), "  ");
  out << '\n';
}

void print_ending(std::ostream& out, const Verdict& verdict, size_t hosts, const Run* run) {
  if (hosts < 2) return print_verdict(out, verdict);
  print_lines(out, causes_of(verdict, false, run), "Note: ");
  out << "Verdict: " << verdict.name() << '\n';
  if (const Names bad = verdict.bad_hosts(); !bad.empty()) out << "Bad hosts: " << host_ranges(bad) << '\n';
}

Json encode(const std::vector<Cause>& causes) {
  Json list = Json::array();
  for (const Cause& c : causes)
    list.push_back({{"code", name_of(c.code)},
                    {"hosts", hosts_text(c)},
                    {"count", c.hosts.size()},
                    {"label", c.label},
                    {"where", c.where}});
  return list;
}

}  // namespace minimove::driver
