#ifdef MINIMOVE_HAVE_MPI
#include "bench/ranks/mpi_session.hpp"

#include <link.h>
#include <mpi.h>
#include <algorithm>
#include <cstring>
#include <iostream>

namespace minimove::driver {
namespace {

#ifdef MINIMOVE_HAVE_PETSC
constexpr int wanted_threading = MPI_THREAD_MULTIPLE;  // PETSc calls MPI without our lock.
#else
constexpr int wanted_threading = MPI_THREAD_SERIALIZED;
#endif

bool has_cray_gpu_transport() {
  const auto is_it = [](dl_phdr_info* library, size_t, void*) {
    return std::strstr(library->dlpi_name, "libmpi_gtl") != nullptr ? 1 : 0;
  };
  return dl_iterate_phdr(is_it, nullptr) != 0;
}

/// Two settings that only HPE Cray's MPI and network read.
void prepare_for_cray() {
  // Every rank writes to rank 0 unasked. With thousands of them, that fills the card's own table of
  // messages, and the job is aborted unless software may take over.
  setenv("FI_CXI_RX_MATCH_MODE", "hybrid", 0);
  // MPI_Init exits if this is set and the library for it is not linked. Messages then go through the host.
  if (std::getenv("MPICH_GPU_SUPPORT_ENABLED") != nullptr && !has_cray_gpu_transport())
    setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
}

std::string library_name() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(text, &length);
  return one_line(std::string_view(text, std::strcspn(text, ",\n")));
}

}  // namespace

void Watchdog::watch(std::future<void> done, double limit, const std::string& message, int status) {
  for (WakingClock clock; clock.seconds() < limit; clock.tick()) {
    if (done.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready) return;
  }
  std::cerr << fmt::format("minimove: MPI has waited {:g} s {}\n", limit, message);
  std::_Exit(status);
}

MpiSession::MpiSession(const std::string& evidence, double timeout, Control& control) : timeout_(timeout) {
  prepare_for_cray();
  const Watchdog watchdog = watch_start_up(timeout);
  int level = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, wanted_threading, &level);
  if (level < MPI_THREAD_SERIALIZED) throw MachineError("this MPI does not support MPI_THREAD_SERIALIZED");
  MPI_Comm_rank(MPI_COMM_WORLD, &control.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 1 && !evidence.empty()) {
    const std::string library = library_name();
    MPI_Finalize();
    throw MachineError(fmt::format(
        "the launcher started several ranks ({}), but MPI sees only one: the launcher does not match this "
        "build's MPI, {}; use that MPI's own mpirun, or give srun the --mpi that suits it, such as "
        "--mpi=pmix",
        one_line(evidence), library));
  }
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, control.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &control.local_rank);
  int local_size = 0;
  MPI_Comm_size(node, &local_size);
  control.neighbours.resize(local_size);
  static_assert(std::is_trivially_copyable_v<Cpus>);
  MPI_Allgather(&host::granted_cpus(), sizeof(Cpus), MPI_BYTE, control.neighbours.data(), sizeof(Cpus),
                MPI_BYTE, node);
  MPI_Comm_free(&node);

  constexpr int name_size = 256;
  std::string own = host::name();
  own.resize(name_size);
  std::string all(size_t{name_size} * size, '\0');
  MPI_Allgather(own.data(), name_size, MPI_CHAR, all.data(), name_size, MPI_CHAR, MPI_COMM_WORLD);
  for (size_t at = 0; at < all.size(); at += name_size) control.hosts.emplace_back(&all[at]);
}

MpiSession::~MpiSession() {
  std::optional<Watchdog> watchdog;
  if (std::uncaught_exceptions() == 0) {  // Otherwise the other ranks are still at work.
    std::cout.flush();
    watchdog.emplace(std::clamp(timeout_, 10.0, 60.0),
                     "to shut down; the run itself is over, and nothing is lost", status);
    // With MPICH 4.0 on UCX, a rank that has shut its connections no longer answers those that still have
    // to. So all start on it together, and none answers another before then.
    MPI_Barrier(MPI_COMM_WORLD);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  MPI_Finalize();
}

}  // namespace minimove::driver
#endif
