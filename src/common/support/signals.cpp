#include "common/support/signals.hpp"

#include <atomic>
#include <csignal>

namespace minimove::driver {
namespace {

std::atomic<int> noted_signal{0};

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { noted_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  // A file size limit, or a reader of the table that has gone, must not cost the result file.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

int stop_signal() { return noted_signal; }

}  // namespace minimove::driver
