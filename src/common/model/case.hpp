// One typed case: what a deck's sweeps expand to, in either dialect.
#pragma once

#include "common/model/parameters.hpp"
#include "common/support/errors.hpp"

namespace minimove::driver {

enum class Init { random, rand_int, hpl, trig_float, nan };
enum class DeviceMemory { device, managed };
enum class Cache { warm, cold };
enum class Launch { direct, graph };

/// How a message leaves the device: in its own memory, or through the host's.
enum class MpiRoute { automatic, direct, staged };

/// Whether the variants of a problem take turns to be sampled, or each has all its samples at once.
enum class Sampling { automatic, interleaved, sequential };
inline const Names sampling_names{"auto", "interleaved", "sequential"};
inline const std::string& name_of(Sampling sampling) { return sampling_names[static_cast<size_t>(sampling)]; }

/// For noise, for a device's distance from the others, and for drift.
inline constexpr double usual_allowance = 0.05;

struct Function;
class Team;

/// What all functions have in common. docs/decks.md describes each key.
struct Case {
  const Function* function = nullptr;
  AnyParameters own;
  Location where;
  std::string directory;  ///< Relative paths start here.
  std::string name, category, note, skip;
  Precision precision = Precision::f64_r;
  Contender variant = Contender::tuned;

  int64_t seed = 1, guard = 1024, repeat = 1;
  Init init = Init::random;
  DeviceMemory memory = DeviceMemory::device;
  bool verify = true, norm_check = false, check_status = false;

  bool timing = true;
  int64_t iters = unset, cold_iters = unset, calls_per_sample = unset;
  Cache cache = Cache::warm;
  Launch launch = Launch::direct;
  Sampling sampling = Sampling::automatic;

  bool distributed = false;
  MpiRoute route = MpiRoute::automatic;
  int64_t entries_per_rank = unset;
  int64_t ranks = 1;     ///< That share a distributed case, once its size is resolved. It is no key.
  Team* team = nullptr;  ///< While a joint case runs.

  double memory_share = 0, cache_multiple = 0, weight = 0, floor = 0;
  double max_noise = usual_allowance;
  std::optional<double> max_spread, max_below_median, max_drift;  ///< If the deck states them.

  /// Keys that this case has had to drop, and why. That is fine if another case of its sweep uses them.
  std::vector<std::pair<std::string, std::string>> dropped;

  std::string path(const std::string& file) const {
    return file.empty() || file[0] == '/' || directory.empty() ? file : directory + "/" + file;
  }
  bool sized_by_machine() const {
    return memory_share > 0 || cache_multiple > 0 || entries_per_rank != unset;
  }
  /// Whether the ranks work on it together, and not each on its own.
  bool is_joint() const { return distributed || own->pairs(); }
  /// Of a distributed case, the mean share of a rank.
  Work work(const MatrixShape& shape) const { return own->work(*this, shape).shared_by(ranks); }
};

}  // namespace minimove::driver
