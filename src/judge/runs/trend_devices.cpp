// Which device of a run is which of the runs before it.
#include "judge/runs/trend.hpp"

namespace minimove::driver {
namespace {

/// Nothing if it is the same piece of hardware.
std::string change_between(const DeviceReading& was, const DeviceReading& is) {
  if (was.id.empty() || is.id.empty()) return "";
  if (!was.serial.empty() && !is.serial.empty() && was.serial != is.serial)
    return fmt::format("the serial number was {}, and is now {}", was.serial, is.serial);
  if (was.id != is.id && !(uuid_in(was.id).empty() && uuid_in(is.id).empty()))
    return "its place was taken by " + is.id;
  // A new driver may spell a GPU's model differently.
  if (was.model != is.model && uuid_in(is.id).empty())
    return fmt::format("it was {}, and is now {}", was.model, is.model);
  return "";
}

/// Pairs the host's devices with those that it has now: by their names, then by their slots, then in order.
std::vector<std::optional<size_t>> partners_of(const HostReading& now,
                                               const std::vector<DeviceHistory>& host) {
  std::vector<std::optional<size_t>> partners(now.size());
  std::vector<bool> taken(host.size());
  const auto pair_up = [&](const auto& belong_together) {
    for (size_t i = 0; i < now.size(); ++i) {
      for (size_t j = 0; j < host.size() && !partners[i]; ++j) {
        if (taken[j] || host[j].state == DeviceState::replaced || !belong_together(host[j].last(), now[i]))
          continue;
        taken[j] = true;
        partners[i] = j;
      }
    }
  };
  pair_up([](const DeviceReading& was, const DeviceReading& is) { return was.id == is.id; });
  pair_up([](const DeviceReading& was, const DeviceReading& is) {
    return was.pci_address == is.pci_address && !is.id.empty();
  });
  pair_up([](const DeviceReading&, const DeviceReading&) { return true; });
  return partners;
}

/// Whether it is the same device. If so, `now` gets what it lacks of its name.
bool goes_on(DeviceHistory& device, DeviceReading& now) {
  const DeviceReading& was = device.last();
  device.change = change_between(was, now);
  device.state = device.change.empty() ? DeviceState::steady : DeviceState::replaced;
  if (!device.change.empty()) return false;
  if (now.id.empty())
    std::tie(now.id, now.model, now.pci_address) = std::tie(was.id, was.model, was.pci_address);
  if (now.serial.empty()) now.serial = was.serial;
  return true;
}

}  // namespace

std::vector<DeviceHistory> follow_devices(std::vector<HostReading> runs) {
  std::vector<DeviceHistory> host;
  for (HostReading& now : runs) {
    const std::vector<std::optional<size_t>> partners = partners_of(now, host);
    for (DeviceHistory& device : host) {
      if (!device.is_present()) continue;
      device.state = DeviceState::vanished;
      device.change = "its host ran without it";
    }
    for (size_t i = 0; i < now.size(); ++i) {
      DeviceHistory* known = partners[i] ? &host[*partners[i]] : nullptr;
      if (known == nullptr || !goes_on(*known, now[i])) known = &host.emplace_back();
      known->readings.push_back(std::move(now[i]));
    }
  }
  return host;
}

}  // namespace minimove::driver
