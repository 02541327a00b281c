// rocblas-bench's --parallel_devices. Kokkos gives a process one device, so each device gets a process.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <utility>
#include <vector>

#include "bench/rocm/bench.hpp"
#include "common/support/open_file.hpp"

namespace minimove::driver {
namespace {

/// Returns what came through a pipe, once all its writers have closed it.
std::string drain_and_close(int pipe) {
  std::string text;
  char block[4096];
  for (ssize_t got = 0; (got = read(pipe, block, sizeof block)) != 0 && (got > 0 || errno == EINTR);)
    text.append(block, std::max<ssize_t>(got, 0));
  close(pipe);
  return text;
}

int status_of_process(pid_t process, size_t device) {
  int ending = 0;
  checked(waitpid(process, &ending, 0));
  if (WIFEXITED(ending)) return WEXITSTATUS(ending);
  std::cerr << "minimove: the process of device " << device << " was ended by signal " << WTERMSIG(ending)
            << '\n';
  return exit_cannot_run;
}

}  // namespace

int on_each_device(int devices, const std::function<int(const DeviceSeat&)>& work) {
  int gate[2];  // It opens when the last process closes its writing end.
  checked(pipe(gate));
  std::cout.flush();
  std::vector<std::pair<pid_t, int>> started;
  for (int device = 0; device < devices; ++device) {
    int output[2];
    checked(pipe(output));
    const pid_t process = checked(fork());
    if (process == 0) {
      checked(dup2(output[1], STDOUT_FILENO));
      bool met = false;
      return work({device, devices, [&] {
                     if (std::exchange(met, true)) return;
                     close(gate[1]);
                     drain_and_close(gate[0]);
                   }});
    }
    close(output[1]);
    started.emplace_back(process, output[0]);
  }
  close(gate[0]);
  close(gate[1]);
  int worst = exit_ok;
  for (size_t device = 0; device < started.size(); ++device) {
    std::cout << drain_and_close(started[device].second) << std::flush;
    const int status = status_of_process(started[device].first, device);
    if (worst != exit_wrong && status != exit_ok) worst = status;
  }
  return worst;
}

}  // namespace minimove::driver
