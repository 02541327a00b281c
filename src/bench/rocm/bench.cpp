#include "bench/rocm/bench.hpp"

#include <iostream>
#include <sstream>

#include "bench/device/provenance.hpp"
#include "bench/host/warnings.hpp"
#include "common/deck/sweep.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

const BenchFlag& flag_named(const std::vector<BenchFlag>& known, std::string_view name) {
  Names all;
  for (const BenchFlag& flag : known) {
    if (contains(flag.names, name)) return flag;
    if (!flag.idle) all.push_back(flag.names.back());
  }
  throw InputError(fmt::format("the flag {} cannot be honoured; {}", quote(name), suggest(name, all)));
}

Names with_device(Names kokkos_flags, const BenchFlags& flags, const DeviceSeat& seat) {
  const int64_t asked = seat.devices > 1 ? 0 : flags.integer("--device", 0, 1023);
  if (asked > 0 && !device::is_gpu()) throw InputError(Location("--device"), "a CPU build has only device 0");
  if (device::is_gpu() && (seat.devices > 1 || asked > 0))
    kokkos_flags.push_back(fmt::format("--kokkos-device-id={}", asked + seat.device));
  return kokkos_flags;
}

}  // namespace

std::vector<BenchFlag> with_idle_flags(std::vector<BenchFlag> flags, const char* valued,
                                       const char* switches) {
  for (const bool takes_value : {true, false}) {
    std::istringstream names(takes_value ? valued : switches);
    for (std::string name; names >> name;) flags.push_back({{name}, nullptr, "", takes_value, true});
  }
  return flags;
}

BenchFlags::BenchFlags(const std::vector<BenchFlag>& known, const Names& arguments) : known_(known) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    // A value may be attached, as in --sizen=100 or -n100.
    const std::string& word = arguments[i];
    const bool is_long = word.rfind("--", 0) == 0;
    const size_t equals = is_long                             ? word.find('=')
                          : word.size() > 2 && word[0] == '-' ? 2
                                                              : std::string::npos;
    const BenchFlag& flag = flag_named(known, std::string_view(word).substr(0, equals));
    const std::string& name = flag.names.back();
    if (flag.takes_value && equals == std::string::npos && i + 1 == arguments.size())
      throw InputError(Location(name), "needs a value");
    given_[name] = scalar_node(equals != std::string::npos ? word.substr(is_long ? equals + 1 : equals)
                               : flag.takes_value          ? arguments[++i]
                                                           : "1",
                               Location(name));
  }
}

NodePtr BenchFlags::value(const std::string& flag) const {
  if (given(flag)) return given_.at(flag);
  const char* initial = flag_named(known_, flag).initial;
  if (initial == nullptr) throw InputError(Location(flag), "must be given");
  return scalar_node(initial, Location(flag));
}

int64_t BenchFlags::integer(const std::string& flag, int64_t least, int64_t most) const {
  return read_count(flag, *value(flag), least, most);
}

Names BenchFlags::idle() const {
  Names names;
  for (const BenchFlag& flag : known_) {
    if (flag.idle && given(flag.names.back())) names.push_back(flag.names.back());
  }
  return names;
}

void BenchFlags::print_help(const std::string& command) const {
  std::cout << "Usage: minimove " << command << " FLAGS\n\n";
  for (const BenchFlag& flag : known_) {
    if (flag.idle) continue;
    const bool has_default = flag.initial != nullptr && *flag.initial != '\0';
    std::cout << fmt::format("  {:<26} {}", (join(flag.names, ", ") + (flag.takes_value ? " X" : "")),
                             flag.help)
              << (has_default ? fmt::format(" ({})", flag.initial) : "") << '\n';
  }
  std::cout << "\nUpstream's other flags are taken, and have no effect on these functions.\n";
}

std::vector<Case> bench_cases(const std::vector<RocmTest>& tests, const std::string& variant, bool from_deck,
                              const std::string& matrix_file) {
  std::vector<DeckEntry> entries;
  entries.reserve(tests.size());
  for (const RocmTest& test : tests) entries.push_back({translate_rocm(test, "")});
  Node overrides = parse_overrides({from_deck ? "check_status=true" : "check_status=false", "iters=1"});
  if (!matrix_file.empty()) {
    Node matrix = map_node(Location("the matrix file"));
    matrix.set("file", scalar_node(matrix_file, matrix.where));
    overrides.set("matrix", std::make_shared<Node>(std::move(matrix)));
  }
  overrides.set("variant", scalar_node(variant, Location("--variant")));
  std::vector<Case> cases = expand_entries(entries, overrides, true);
  if (!from_deck && !cases[0].skip.empty()) throw InputError(cases[0].skip);
  return cases;
}

Bench::Bench(Invocation invocation, const BenchFlags& flags, const DeviceSeat& seat)
    : session_(with_device(invocation.kokkos_flags, flags, seat)),
      system_(describe_system(seat.devices, sensors_)),
      runner_(system_.device, sensors_, {seat.devices, false, std::move(invocation.tamper)}),
      meet_(seat.meet) {
  if (seat.device > 0) return;
  print_warnings(system_);
  if (const Names idle = flags.idle(); !idle.empty())
    std::cerr << "minimove: without effect on these functions: " << join(idle, ", ") << '\n';
}

Result Bench::run(const Case& c) {
  Result result = runner_.run(c, meet_);
  ran_ = ran_ || result.ran();
  failed_ = failed_ || result.state == State::failed;
  if (!result.reason.empty())
    std::cerr << "minimove: " << c.function->name << ' ' << name_of(result.state) << ": "
              << one_line(result.reason) << '\n';
  return result;
}

}  // namespace minimove::driver
