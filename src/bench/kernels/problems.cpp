#include <map>

#include "bench/kernels/library.hpp"
#include "bench/kernels/problems.hpp"
#include "peer_files.hpp"

namespace minimove::driver {
namespace {

class StatusProblem : public Problem {
 public:
  explicit StatusProblem(std::vector<Probe> probes) : probes_(std::move(probes)) {}

  Candidates candidates(Contender contender) override {
    const Variant variant = library_method(contender).variant();
    return only({fmt::format("{} status checks", probes_.size()),
                 [this, variant](const Queue& queue) { fault_ = first_fault(queue, variant); }});
  }

  void reset() override { fault_ = mismatch(probes_.at(0), "no call"); }
  Fault check() override { return fault_; }
  std::vector<Output> outputs() override { return {}; }
  bool is_work() const override { return false; }

 private:
  static Fault mismatch(const Probe& probe, const std::string& found) {
    return fmt::format("{}: expected status {}, found {}", probe.what, status_name(probe.expected), found);
  }

  Fault first_fault(const Queue& queue, Variant variant) const {
    for (const Probe& probe : probes_) {
      Status found = Status::success;
      try {
        probe.call(queue, variant);
        device::fence();
      } catch (const Error& error) {
        found = error.status();
      }
      if (found != probe.expected) return mismatch(probe, status_name(found));
    }
    return std::nullopt;
  }

  std::vector<Probe> probes_;
  Fault fault_;
};

}  // namespace

std::unique_ptr<Problem> status_problem(std::vector<Probe> probes) {
  return std::make_unique<StatusProblem>(std::move(probes));
}

bool is_out_of_memory(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? ours->status() == Status::memory_error
                         : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

// cmake/Peers.cmake writes the list of the peers that were found. Each one's file defines add_NAME().
#define MINIMOVE_DECLARE_PEER(name) void add_##name();
#define MINIMOVE_ADD_PEER(name) add_##name();
MINIMOVE_PEER_FILES(MINIMOVE_DECLARE_PEER)

std::unique_ptr<Problem> make_problem(const Case& c) {
  static const auto makers = [] {
    MINIMOVE_PEER_FILES(MINIMOVE_ADD_PEER)
    return std::map<std::string, decltype(&make_swap)>{
        {"transfer", make_transfer},       {"swap", make_swap},
        {"hybmv", make_product},           {"conversion", make_conversion},
        {"permutation", make_permutation}, {"exchange", make_exchange},
        {"memory", make_memory_check}};
  }();
  return makers.at(c.function->kernel)(c);
}

}  // namespace minimove::driver
