#include "bench/kernels/library.hpp"

#include "bench/kernels/problems.hpp"

namespace minimove::driver {
namespace {

class StatusProblem : public Problem {
 public:
  explicit StatusProblem(std::vector<Probe> probes) : probes_(std::move(probes)) {}

  Candidates candidates(Contender contender) override {
    const Variant variant = library_method(contender).variant();
    return only({fmt::format("{} status checks", probes_.size()), [this, variant](const Queue& queue) {
                   for (const Probe& probe : probes_) found_.push_back(status_of(probe, queue, variant));
                 }});
  }

  void reset() override { found_.clear(); }

  Fault check() override {
    for (size_t i = 0; i < probes_.size(); ++i) {
      if (i < found_.size() && found_[i] == probes_[i].expected) continue;
      return fmt::format("{}: expected status {}, found {}", probes_[i].what,
                         status_name(probes_[i].expected),
                         i < found_.size() ? status_name(found_[i]) : "no call");
    }
    return std::nullopt;
  }

  std::vector<Output> outputs() override { return {}; }
  bool is_work() const override { return false; }

 private:
  static Status status_of(const Probe& probe, const Queue& queue, Variant variant) {
    try {
      probe.call(queue, variant);
      device::fence();
      return Status::success;
    } catch (const Error& error) {
      return error.status();
    }
  }

  std::vector<Probe> probes_;
  std::vector<Status> found_;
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
