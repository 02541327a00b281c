#include "bench/kernels/library.hpp"

#include "bench/kernels/problems.hpp"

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

  void reset() override { fault_ = "expected a status, found no call"; }
  Fault check() override { return fault_; }
  std::vector<Output> outputs() override { return {}; }
  bool is_work() const override { return false; }

 private:
  Fault first_fault(const Queue& queue, Variant variant) const {
    for (const Probe& probe : probes_) {
      Status found = Status::success;
      try {
        probe.call(queue, variant);
        device::fence();
      } catch (const Error& error) {
        found = error.status();
      }
      if (found != probe.expected)
        return fmt::format("{}: expected status {}, found {}", probe.what, status_name(probe.expected),
                           status_name(found));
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

}  // namespace minimove::driver
