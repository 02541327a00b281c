// Which device of a run is which of the runs before it.
#include <algorithm>
#include <ctime>
#include <tuple>

#include "judge/rules/host_numbers.hpp"
#include "judge/rules/trend.hpp"

namespace minimove::driver {
namespace {

/// A GPU's UUID is its own, but "cpus 0-7" or "device 1" says only where a rank ran.
bool has_uuid(const Sighting& device) {
  return device.id.rfind("cpus ", 0) != 0 && device.id.rfind("device ", 0) != 0;
}

/// Nothing if it is the same piece of hardware.
std::string change_between(const Sighting& was, const Sighting& is) {
  if (was.id.empty() || is.id.empty()) return "";
  if (!was.serial.empty() && !is.serial.empty() && was.serial != is.serial)
    return fmt::format("the serial number was {}, and is now {}", was.serial, is.serial);
  if (was.id != is.id && (has_uuid(was) || has_uuid(is))) return "its place was taken by " + is.id;
  // A new driver may spell a GPU's model differently.
  if (was.model != is.model && !has_uuid(is))
    return fmt::format("it was {}, and is now {}", was.model, is.model);
  return "";
}

/// The latest runs, of which no two have a host in common.
class Round {
 public:
  bool has(size_t host) const { return run_of_.count(host) != 0; }
  void join(size_t host) { run_of_[host] = starts_.size() - 1; }

  /// If the run takes up hosts again, a new round has begun, though perhaps with hosts that the last one
  /// lacked. It began after the longest pause since those ran.
  void next_run(const std::string& started, const std::vector<size_t>& hosts) {
    std::tm fields{};
    strptime(started.c_str(), "%FT%T", &fields);
    starts_.push_back(timegm(&fields));
    size_t earliest = 0;
    for (const size_t host : hosts) earliest = std::max(earliest, has(host) ? run_of_[host] + 1 : 0);
    if (earliest == 0) return;
    size_t first = earliest;
    for (size_t run = earliest; run < starts_.size(); ++run) {
      if (starts_[run] - starts_[run - 1] >= starts_[first] - starts_[first - 1]) first = run;
    }
    for (auto host = run_of_.begin(); host != run_of_.end();)
      host = host->second < first ? run_of_.erase(host) : std::next(host);
  }

 private:
  std::vector<std::time_t> starts_;  ///< Of all the runs so far.
  std::map<size_t, size_t> run_of_;  ///< By host.
};

class Follower {
 public:
  void add(std::vector<Sighting> run) {
    std::map<size_t, std::vector<Sighting>> by_host;
    std::string started;
    for (Sighting& sighting : run) {
      started = std::max(started, sighting.started);
      by_host[numbers_.of(sighting.host)].push_back(std::move(sighting));
    }
    if (by_host.empty()) return;
    hosts_.resize(std::max(hosts_.size(), by_host.rbegin()->first + 1));
    // A run that is given twice, as alone and within a merged file, counts once.
    std::vector<size_t> unseen;
    for (const auto& [host, sightings] : by_host) {
      if (!has_seen(hosts_[host], sightings[0])) unseen.push_back(host);
    }
    round_.next_run(started, unseen);
    for (const auto& host : by_host) round_.join(host.first);
    for (const size_t host : unseen) add_host(hosts_[host], std::move(by_host[host]));
  }

  std::vector<DeviceHistory> finish() {
    std::vector<DeviceHistory> all;
    for (size_t host = 0; host < hosts_.size(); ++host) {
      for (DeviceHistory& device : hosts_[host]) {
        if (device.fate != Fate::replaced && (device.fate == Fate::vanished || !round_.has(host))) {
          device.fate = Fate::vanished;
          device.findings = {
              fmt::format("it was last seen at {}; {}", device.last().started,
                          round_.has(host) ? "its host ran without it" : "its host is missing")};
        }
        all.push_back(std::move(device));
      }
    }
    return all;
  }

 private:
  using Host = std::vector<DeviceHistory>;

  static bool has_seen(const Host& host, const Sighting& now) {
    const auto is_the_same = [&](const Sighting& was) {
      return was.started == now.started && was.id == now.id && was.serial == now.serial &&
             was.finished == now.finished &&
             std::equal(was.readings.begin(), was.readings.end(), now.readings.begin(), now.readings.end(),
                        [](const CaseReading& a, const CaseReading& b) {
                          return a.rate == b.rate && a.ran == b.ran && a.failed == b.failed;
                        });
    };
    return std::any_of(host.begin(), host.end(), [&](const DeviceHistory& device) {
      return std::any_of(device.sightings.begin(), device.sightings.end(), is_the_same);
    });
  }

  /// Pairs the host's devices with those that it has now: by their names, then by their slots, then in order.
  static void add_host(Host& host, std::vector<Sighting> now) {
    std::vector<std::optional<size_t>> partners(now.size());
    std::vector<bool> taken(host.size());
    const auto pair_up = [&](const auto& belong_together) {
      for (size_t i = 0; i < now.size(); ++i) {
        for (size_t j = 0; j < host.size() && !partners[i]; ++j) {
          if (taken[j] || host[j].fate == Fate::replaced || !belong_together(host[j].last(), now[i]))
            continue;
          taken[j] = true;
          partners[i] = j;
        }
      }
    };
    pair_up([](const Sighting& was, const Sighting& is) { return was.id == is.id; });
    pair_up([](const Sighting& was, const Sighting& is) {
      return was.pci_address == is.pci_address && !is.id.empty();
    });
    pair_up([](const Sighting&, const Sighting&) { return true; });
    for (DeviceHistory& device : host) {
      if (device.fate != Fate::replaced) device.fate = Fate::vanished;
    }
    for (size_t i = 0; i < now.size(); ++i) {
      DeviceHistory* known = partners[i] ? &host[*partners[i]] : nullptr;
      if (known == nullptr || !goes_on(*known, now[i])) known = &host.emplace_back();
      known->sightings.push_back(std::move(now[i]));
    }
  }

  static bool goes_on(DeviceHistory& device, Sighting& now) {
    const Sighting& was = device.last();
    const std::string change = change_between(was, now);
    device.fate = change.empty() ? Fate::steady : Fate::replaced;
    if (!change.empty()) {
      device.findings = {one_line(fmt::format("by {}, {}", now.started, change))};
      return false;
    }
    if (now.id.empty())
      std::tie(now.id, now.model, now.pci_address) = std::tie(was.id, was.model, was.pci_address);
    if (now.serial.empty()) now.serial = was.serial;
    return true;
  }

  HostNumbers numbers_;
  std::vector<Host> hosts_;
  Round round_;
};

}  // namespace

std::vector<DeviceHistory> follow_devices(std::vector<std::vector<Sighting>> runs) {
  Follower follower;
  for (std::vector<Sighting>& run : runs) follower.add(std::move(run));
  return follower.finish();
}

}  // namespace minimove::driver
