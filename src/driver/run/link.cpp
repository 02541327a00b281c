#include "driver/run/link.hpp"

#include <iostream>

#include "driver/host/host.hpp"

namespace minimove::driver {
namespace {

class LocalLink : public Link {
 public:
  LocalLink() {
    hosts = {host::name()};
    alone = true;
  }

  int agree(int status, const std::string& message) override {
    if (status != exit_ok) std::cerr << "minimove: " << message << '\n';
    return status;
  }
  void open(std::unique_ptr<Collector> collector, double) override { collector_ = std::move(collector); }
  Welcome join(const System& system) override {
    Welcome answer = collector_->welcome(0, system);
    joined_ = true;
    return answer;
  }
  void meet() override { collector_->checkpoint(); }
  void submit(const Report& report) override { collector_->add(0, report); }
  bool another_pass() override { return collector_->wants_another_pass(); }
  int close(const std::string& failure) override {
    if (!failure.empty()) std::cerr << "minimove: " << failure << '\n';
    if (!joined_) return exit_cannot_run;
    return collector_->finish(failure.empty());
  }

 private:
  std::unique_ptr<Collector> collector_;
  bool joined_ = false;
};

/// How many processes a launcher says it has started. MPI_Init without one is slow, and may fail.
long launched_ranks() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "MV2_COMM_WORLD_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  // These launchers give a rank, but no count.
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PALS_RANKID") != nullptr ? 2 : 1;
}

}  // namespace

std::unique_ptr<Link> make_link() {
  if (launched_ranks() <= 1) return std::make_unique<LocalLink>();
#ifdef MINIMOVE_HAVE_MPI
  return make_mpi_link();
#else
  throw MachineError(
      "several ranks were started, but this build has no MPI, so they would overwrite each other's results");
#endif
}

}  // namespace minimove::driver
