#include "bench/ranks/control.hpp"

#include <iostream>

#include "bench/host/host.hpp"
#include "bench/host/placement.hpp"

namespace minimove::driver {
namespace {

class LocalControl : public Control {
 public:
  LocalControl() {
    hosts = {host::name()};
    alone = true;
  }

  int agree(int status, const std::string& message) override {
    if (status != exit_ok) std::cerr << "minimove: " << escaped(message) << '\n';
    return status;
  }
  std::string broadcast(std::string bytes) override { return bytes; }
  void open(std::unique_ptr<RunLog> log) override { log_ = std::move(log); }
  Welcome join(const System& system) override {
    Welcome answer = log_->welcome(0, system);
    joined_ = true;
    return answer;
  }
  void meet(const std::function<void()>&) override { log_->checkpoint(); }
  void wait_for_all(const std::function<void()>&) override {}
  Team& team() override { return team_; }
  void submit(const Report& report) override { log_->add(0, report); }
  bool another_pass() override { return log_->wants_another_pass(); }
  int close(const std::string& failure) override {
    if (!failure.empty()) std::cerr << "minimove: " << escaped(failure) << '\n';
    if (!joined_) return exit_cannot_run;
    return log_->finish(failure.empty());
  }

 private:
  std::unique_ptr<RunLog> log_;
  Team team_{0, {host::name()}};
  bool joined_ = false;
};

/// What a launcher says that it has started. MPI_Init without one is slow, and may fail.
struct Launched {
  bool maybe_several = false;
  std::string evidence;  ///< NAME=VALUE, if that proves that there are several.
};

Launched launched() {
  const auto from = [](const char* name, const char* value, long most_if_alone) {
    return std::strtol(value, nullptr, 10) > most_if_alone ? fmt::format("{}={}", name, value)
                                                           : std::string();
  };
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) {
      const std::string evidence = from(name, count, 1);
      return {!evidence.empty(), evidence};
    }
  }
  // These launchers give a rank, but no count.
  for (const char* name : {"PMIX_RANK", "PALS_RANKID", "PMI_RANK", "PMI_ID"}) {
    if (const char* rank = std::getenv(name)) return {true, from(name, rank, 0)};
  }
  return {};
}

/// This rank's number on its host, as the launcher gives it; 0 if it does not.
[[maybe_unused]] size_t launched_local_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                           "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    if (const char* rank = std::getenv(name)) return std::strtoul(rank, nullptr, 10);
  }
  return 0;
}

}  // namespace

std::string evidence_of_several_ranks() { return launched().evidence; }

std::unique_ptr<Control> make_control([[maybe_unused]] double timeout,
                                      [[maybe_unused]] const Names& kokkos_flags) {
  const Launched job = launched();
  if (!job.maybe_several) return std::make_unique<LocalControl>();
#ifdef MINIMOVE_HAVE_MPI
  device::make_gpu_current(kokkos_flags, [cpus = host::granted_cpus()](const Names& gpus) {
    return likely_gpu(host_topology(), gpus, cpus, launched_local_rank());
  });
  return make_mpi_control(job.evidence, timeout);
#else
  throw MachineError(
      "several ranks were started, but this build has no MPI, so they would overwrite each other's results");
#endif
}

}  // namespace minimove::driver
