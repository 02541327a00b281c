#include "bench/host/amd_sensors.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

#include "common/support/text.hpp"

namespace minimove::driver {
namespace {

constexpr std::uint64_t memory_controller_block = 1;

/// MI250X and MI250. MI210, of the same architecture, has one die.
bool is_on_two_die_module(const AmdDie& die) { return die.model == 0x7408 || die.model == 0x740C; }

bool counts_energy(const AmdDie& die) { return die.sensors.joules().value_or(0) > 0; }

void share_module_energy(const std::vector<AmdDie>& dies, const AmdDie& own, Sensors& sensors) {
  std::vector<const AmdDie*> counters;
  for (const AmdDie& die : dies) {
    if (!own.serial.empty() && die.serial == own.serial && counts_energy(die)) counters.push_back(&die);
  }
  if (counts_energy(own)) counters = {&own};
  sensors.dies = 2;
  sensors.joules = Sensors().joules;
  if (counters.size() != 1) return;
  sensors.joules = [whole = counters[0]->sensors.joules] {
    const std::optional<double> joules = whole();
    return joules ? *joules / 2 : joules;
  };
}

}  // namespace

Sensors amd_sensors(const std::vector<AmdDie>& dies, const std::string& pci_address) {
  unsigned domain = 0, bus = 0, slot = 0, function = 0;
  if (std::sscanf(pci_address.c_str(), "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4) return {};
  // A partition's number is its function, or lies in the bits between the domain and the bus.
  const auto die_at = [&](unsigned wanted) {
    return std::find_if(dies.begin(), dies.end(), [&](const AmdDie& die) {
      return die.location >> 32 == domain && (die.location & 0xFFFF) == (bus << 8 | slot << 3 | wanted);
    });
  };
  const auto whole = die_at(0), own = die_at(function) != dies.end() ? die_at(function) : whole;
  if (own == dies.end()) return {};
  Sensors sensors = own->sensors;
  sensors.serial = own->serial;
  // Only the first partition has the GPU's metrics, and no other's energy is known.
  if (function != 0 && whole != dies.end()) sensors.throttling = whole->sensors.throttling;
  if (function != 0 && own == whole) sensors.joules = Sensors().joules;
  if (own->ecc_blocks != 0) sensors.ecc = (own->ecc_blocks & memory_controller_block) != 0;
  if (is_on_two_die_module(*own)) share_module_energy(dies, *own, sensors);
  return sensors;
}

std::function<std::string()> amd_throttling(const std::function<AmdThrottle()>& read) {
  return [read, last = std::make_shared<AmdThrottle>(read())]() -> std::string {
    constexpr const char* names[] = {"power cap", "socket temperature", "memory temperature",
                                     "regulator temperature", "processor hot"};
    const AmdThrottle now = read(), before = std::exchange(*last, now);
    Names causes;
    bool known = now.status != UINT32_MAX;
    if (known && now.status != 0) causes.push_back(fmt::format("status 0x{:x}", now.status));
    for (size_t i = 0; i < std::size(names); ++i) {
      if (now.residencies[i] == UINT64_MAX || before.residencies[i] == UINT64_MAX) continue;
      known = true;
      if (now.residencies[i] > before.residencies[i]) causes.emplace_back(names[i]);
    }
    return !known ? "unavailable" : causes.empty() ? "none" : join(causes, ", ");
  };
}

}  // namespace minimove::driver
