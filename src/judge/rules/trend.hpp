// Follows each device of a machine through many runs. docs/fleet.md has the rules.
#pragma once

#include "common/model/run.hpp"
#include "judge/rules/allowance.hpp"

namespace minimove::driver {

/// What a run shows of one device in one case.
struct CaseReading {
  double rate = 0;  ///< 0 if it was not timed.
  double uncertainty = 0;
  Allowance allowance{};
  bool ran = false, failed = false, skipped = false;
};

/// One device in one run.
struct Sighting {
  std::string host, started;
  std::string id, model, serial, pci_address;  ///< All empty if its rank never described itself.
  bool finished = false;
  std::vector<CaseReading> readings;  ///< By case of the history. Those at the end may be absent.
  size_t run = 0;

  CaseReading reading(size_t index) const {
    return index < readings.size() ? readings[index] : CaseReading();
  }
};

enum class Fate { steady, fresh, declined, failed, unfinished, vanished, replaced };
inline const Names fate_names{"steady", "new", "declined", "failed", "unfinished", "vanished", "replaced"};
inline const std::string& name_of(Fate fate) { return fate_names[static_cast<size_t>(fate)]; }

struct DeviceHistory {
  std::vector<Sighting> sightings;
  Fate fate = Fate::steady;
  Names findings;

  const Sighting& last() const { return sightings.back(); }

  /// The geometric mean of a sighting's rates, each over the device's first in that case.
  std::optional<double> relative(const Sighting& sighting) const;
};

struct MachineHistory {
  struct Visit {
    std::string file, started;
  };
  struct Column {
    std::string name, text;
    Contender variant;
  };
  std::optional<double> tolerance;
  std::vector<Visit> runs;  ///< In time order.
  std::vector<Column> cases;
  std::vector<DeviceHistory> devices;
  Names remarks;
  int exit_status = 0;
};

class Chronicle {
 public:
  /// A tolerance takes the place of each case's max_below_median.
  explicit Chronicle(std::optional<double> tolerance) { history_.tolerance = tolerance; }

  /// An audited run, in any order. Throws InputError.
  void add(const Run& run, const std::string& file);

  /// Once.
  MachineHistory finish();

 private:
  std::vector<size_t> columns_of(const Run& run, const std::string& file);

  MachineHistory history_;
  std::map<std::string, size_t> column_by_identity_;
  std::map<std::string, std::vector<size_t>> known_decks_;  ///< The columns of each, by hash and sharers.
  std::map<std::string, std::map<std::string, std::string>> terms_;  ///< Each value, with a file that has it.
  std::vector<std::pair<MachineHistory::Visit, std::vector<Sighting>>> visits_;
};

/// The devices in runs that are in time order. Those that vanished or were replaced have their fate.
std::vector<DeviceHistory> follow_devices(std::vector<std::vector<Sighting>> runs);

}  // namespace minimove::driver
