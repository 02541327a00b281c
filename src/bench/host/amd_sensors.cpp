#include "bench/host/amd_sensors.hpp"

#include <algorithm>
#include <cstdio>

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
  // Newer releases keep a partition number in the bits between the domain and the bus.
  const auto own = std::find_if(dies.begin(), dies.end(), [&](const AmdDie& die) {
    return die.location >> 32 == domain && (die.location & 0xFFFF) == (bus << 8 | slot << 3 | function);
  });
  if (own == dies.end()) return {};
  Sensors sensors = own->sensors;
  sensors.serial = own->serial;
  if (own->ecc_blocks != 0) sensors.ecc = (own->ecc_blocks & memory_controller_block) != 0;
  if (is_on_two_die_module(*own)) share_module_energy(dies, *own, sensors);
  return sensors;
}

std::string amd_throttling(std::uint32_t status) {
  return status == UINT32_MAX ? "unavailable" : status == 0 ? "none" : fmt::format("status 0x{:x}", status);
}

}  // namespace minimove::driver
