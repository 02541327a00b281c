// Follows each device of a machine through many runs. docs/procurement.md has the rules.
#pragma once

#include "judge/rules/findings.hpp"
#include "judge/rules/host_keys.hpp"

namespace minimove::driver {

/// What a run shows of one device in one case.
struct CaseReading {
  double rate = 0;  ///< 0 if it was not timed.
  double allowance = 0;
  bool ran = false, skipped = false;
};

/// One device in one run.
struct DeviceReading {
  std::string host, started;
  std::string id, model, serial, pci_address;  ///< All empty if its rank never described itself.
  bool finished = false;
  std::vector<CaseReading> cases;  ///< By case of the history. Those at the end may be absent.
  size_t run = 0;

  CaseReading in(size_t index) const { return index < cases.size() ? cases[index] : CaseReading(); }
};

/// Of two that apply, a device has the later.
enum class DeviceState { steady, fresh, slow, declined, unfinished, failed, vanished, replaced };
inline const Names device_state_names{"steady",     "new",    "slow",     "declined",
                                      "unfinished", "failed", "vanished", "replaced"};
inline const std::string& name_of(DeviceState state) {
  return device_state_names[static_cast<size_t>(state)];
}

struct DeviceHistory {
  std::vector<DeviceReading> readings;
  DeviceState state = DeviceState::steady;
  std::string change;            ///< How it was replaced, or vanished.
  std::vector<size_t> findings;  ///< Their places in the machine's verdict.

  const DeviceReading& last() const { return readings.back(); }
  bool is_present() const { return state < DeviceState::vanished; }
  /// The geometric mean of a reading's rates, each over the device's first in that case.
  std::optional<double> relative(const DeviceReading& reading) const;
};

struct MachineHistory {
  struct File {
    std::string file, started;  ///< Of a merged one, the start of its latest attempt.
  };

  std::optional<double> tolerance;
  std::vector<File> runs;  ///< In time order.
  std::vector<std::shared_ptr<const CaseLabel>> cases;
  std::vector<DeviceHistory> devices;
  Verdict verdict;
};

/// The devices of one host in one run.
using HostReading = std::vector<DeviceReading>;

class HistoryBuilder {
 public:
  /// A tolerance takes the place of each case's max_below_median, as the room for a decline.
  explicit HistoryBuilder(std::optional<double> tolerance) { history_.tolerance = tolerance; }

  /// An audited run, in any order. Throws InputError.
  void add(const Run& run, const FileHash& file);
  /// Once.
  MachineHistory finish();

 private:
  struct Added {
    MachineHistory::File file;
    std::map<std::pair<std::string, std::string>, HostReading> hosts;  ///< By name, and the hash of its run.
    std::vector<Finding> failures;
    std::string deck;
    double duration = 0;
  };

  std::vector<size_t> columns_of(const Run& run, const std::string& file);
  void keep_current_failures();

  MachineHistory history_;
  std::vector<Added> added_;
  HostKeys keys_;
  Names expected_hosts_;  ///< The longest list that a run has.
  std::vector<std::pair<std::string, std::string>> repairs_;
  std::map<std::string, size_t> column_by_identity_;
  std::map<std::string, std::vector<size_t>> known_decks_;  ///< The columns of each, by hash and sharers.
  std::map<std::string, std::set<std::string>> setups_;  ///< The values of each thing that may change rates.
};

/// The devices that one host has had in runs that are in time order. Those that vanished from it or were
/// replaced have their state.
std::vector<DeviceHistory> follow_devices(std::vector<HostReading> runs);

/// Adds the findings that take several runs to see, and gives each device its findings and its state.
void judge_history(MachineHistory& history, const HostKeys& keys);

}  // namespace minimove::driver
