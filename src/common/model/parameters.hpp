// What is particular to one function in a case. Each kernel derives its own from Parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "common/model/key.hpp"
#include "common/model/pairing.hpp"

namespace minimove::driver {

struct Case;

/// A value that its function cannot take. The deck reader adds the key's file and line.
struct KeyError : std::runtime_error {
  KeyError(std::string name, const std::string& cause) : std::runtime_error(cause), key(std::move(name)) {}
  std::string key;
};

/// The case's matrix file is complex, and its precision is real.
struct ComplexMatrix : KeyError {
  using KeyError::KeyError;
};

/// One call's work, the same for every variant and machine, and the memory that running it takes.
struct Work {
  double bytes = 0;
  /// What any implementation has to move, however clever. A rate is held against the hardware by this alone.
  double least_bytes = 0;
  double flops = 0;
  double working_set = 0;
  double device_bytes = 0;
  double host_bytes = 0;
  double variant_bytes =
      0;                 ///< The device memory that each further variant takes, if several are held ready.
  double csr_bytes = 0;  ///< What the size of a plan is measured against.

  Work shared_by(int64_t ranks) const {
    Work share = *this;
    for (double* part : {&share.bytes, &share.least_bytes, &share.flops, &share.working_set,
                         &share.device_bytes, &share.host_bytes, &share.variant_bytes, &share.csr_bytes})
      *part /= static_cast<double>(ranks);
    return share;
  }
};

/// The bytes of the memory sectors that n elements touch, `increment` elements apart.
inline double touched_bytes(double n, double size, int64_t increment, double sector = 32) {
  return n * std::min(std::abs(static_cast<double>(increment)) * size, std::max(size, sector));
}

/// The count that `memory_share` and `cache_multiple` set, and the most that it can be.
struct SizeKnob {
  int64_t* value;
  int64_t most = int64_t{1} << 50;
};

class Parameters {
 public:
  virtual ~Parameters() = default;

  /// In the order in which they are written.
  virtual Keys keys() = 0;

  /// Fills in the defaults that follow from other keys, and throws KeyError. Reads no file.
  virtual void complete(Case& c) = 0;

  /// Reads the case's input files, and throws KeyError or InputError.
  virtual void check_files(const Case&) {}

  /// Asked only of a function that is `sizable`.
  virtual SizeKnob size_knob() { return {}; }

  /// The sizes of the input, as far as they are known before it is made.
  virtual MatrixShape expected_shape(const Case&) const { return {}; }

  /// Whether the input, once made, could have these sizes.
  virtual bool could_have(const Case&, const MatrixShape&) const { return true; }

  /// What a record calls those sizes, or null if it leaves them out.
  virtual const char* shape_name() const { return nullptr; }

  /// Whether the host's threads set its rate, which then differs more among healthy devices.
  virtual bool is_bound_by_host() const { return false; }

  /// For a function that times links, which of them.
  virtual std::optional<Pairs> pairs() const { return std::nullopt; }

  virtual Work work(const Case& c, const MatrixShape& shape) const = 0;
};

/// Holds any kind of Parameters, and copies them when it is copied.
class AnyParameters {
 public:
  AnyParameters() = default;
  template <class Own, class = std::enable_if_t<std::is_base_of_v<Parameters, Own>>>
  AnyParameters(const Own& own)  // NOLINT(google-explicit-constructor)
      : copy_([](const Parameters& from) -> Parameters* { return new Own(static_cast<const Own&>(from)); }),
        held_(copy_(own)) {}
  AnyParameters(const AnyParameters& other)
      : copy_(other.copy_), held_(other.held_ ? copy_(*other.held_) : nullptr) {}
  AnyParameters(AnyParameters&&) = default;
  AnyParameters& operator=(const AnyParameters& other) { return *this = AnyParameters(other); }
  AnyParameters& operator=(AnyParameters&&) = default;

  Parameters* operator->() { return held_.get(); }
  const Parameters* operator->() const { return held_.get(); }

  /// Null if they are of another kind.
  template <class Own>
  const Own* as_if() const {
    return dynamic_cast<const Own*>(held_.get());
  }
  /// Throws std::bad_cast if they are of another kind.
  template <class Own>
  Own& as() {
    return dynamic_cast<Own&>(*held_);
  }
  template <class Own>
  const Own& as() const {
    return dynamic_cast<const Own&>(*held_);
  }

 private:
  Parameters* (*copy_)(const Parameters&) = nullptr;
  std::unique_ptr<Parameters> held_;
};

}  // namespace minimove::driver
