// A case's data on the device, the ways to run it, and the check of what they did.
#pragma once

#include <vector>

#include "bench/device/array.hpp"
#include "common/model/result.hpp"
#include "common/support/clock.hpp"

namespace minimove::driver {

/// One way to run a case, with any plan or handle that it needs already made.
struct Implementation {
  std::string algorithm;
  Call call;
  /// The least bytes that a call really moves; asked after one has run. Null: the function's own model.
  std::function<double()> moved_bytes;
  /// The same call with its scalars in device memory, where it has any. Verified, but not timed.
  Call with_device_scalars;
  /// The product that needs no plan, against which a plan has to pay for itself.
  Call without_plan;
  /// For a distributed case: where the time of its latest calls went on this rank.
  std::function<Phases()> phases;
  double plan_seconds = 0;
  int64_t plan_bytes = 0;
  std::vector<PlanPart> plan_parts;
  /// For a plan. It is given what times a call.
  std::function<Survey(const std::function<double(const Call&)>&)> survey;
  bool recordable = false;
  bool reproducible = true;  ///< Whether it promises the same bits every time.
};

/// Each is made only when its turn comes, so that few hold device memory. It may throw Skip.
using Candidates = std::vector<std::function<Implementation()>>;

/// The one candidate of a variant that needs no preparing.
inline Candidates only(Implementation implementation) {
  return {[implementation = std::move(implementation)] { return implementation; }};
}

class Problem {
 public:
  virtual ~Problem() = default;

  /// Ours has one candidate; a peer may have several, of which the fastest counts. What they make
  /// stays usable when another variant is asked for. May throw Skip.
  virtual Candidates candidates(Contender variant) = 0;

  /// Puts every operand back as it was before any call.
  virtual void reset() = 0;

  /// Judges the operands after exactly one call since reset().
  virtual Fault check() = 0;

  /// How many calls have to be checked, each after a reset(), before it has passed.
  virtual int64_t checked_calls() const { return 1; }

  virtual std::vector<Output> outputs() = 0;

  /// Where check() has a tolerance that could hide a lost term: the same problem on small whole numbers,
  /// which it checks exactly. Its candidates are in the same order. Null if none is needed. Call it after
  /// check(); `before_making` is called once, and may throw.
  virtual Problem* exact_twin(const std::function<void()>& /*before_making*/) { return nullptr; }

  /// Writes the result, if the case asks for that.
  virtual void save() {}

  /// How many calls in a row keep the data in range, before refresh() has to restore it.
  virtual int64_t stable_calls() const { return INT64_MAX; }
  virtual void refresh() {}

  /// False for a check of statuses, which moves no data.
  virtual bool is_work() const { return true; }

  MatrixShape shape;
  std::optional<Share> share;
  size_t partner = 0;  ///< For a function that times links: the rank that the next calls and checks are with.
  std::string doubt;   ///< Of the last check: why it could call the result neither right nor wrong.
  double norm_error = 0;         ///< Of the last check: |found - expected| / |expected|.
  double reference_seconds = 0;  ///< What the serial reference took.

 protected:
  template <class Reference>
  void run_reference(const Reference& reference) {
    const Stopwatch watch;
    reference();
    reference_seconds = watch.seconds();
  }
};

/// The least that this machine's memory moves at once.
inline double sector_bytes() { return device::is_gpu() ? 32 : 64; }

}  // namespace minimove::driver
