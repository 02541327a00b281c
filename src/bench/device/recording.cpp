#include "bench/device/device.hpp"
#include "minimove/core/queue.hpp"

namespace minimove::driver::device {
namespace {

// Kokkos's callbacks carry no state.
int watched_allocations = 0;
int watched_fences = 0;

/// Counts Kokkos's allocations and fences while it lives, unless a profiler owns those callbacks.
class KokkosWatch {
 public:
  KokkosWatch() : watching_(!Kokkos::Tools::profileLibraryLoaded()) {
    watched_allocations = watched_fences = 0;
    if (!watching_) return;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, uint64_t bytes) {
          // Kokkos keeps a node's own arguments in memory, and reports 0 bytes of scratch for a team launch.
          if (bytes > 0 && std::string_view(label).find("GraphNodeKernel") == std::string_view::npos)
            ++watched_allocations;
        });
    detail::watch_fences([](const char*, uint32_t, uint64_t*) { ++watched_fences; });
  }
  ~KokkosWatch() {
    if (!watching_) return;
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    detail::watch_fences(nullptr);
  }

 private:
  bool watching_;
};

}  // namespace

RecordedCalls record(const Call& call, int64_t times) {
  const Graph graph(queue().exec(), [&](const Queue& recording) {
    const KokkosWatch watch;
    for (int64_t i = 0; i < times; ++i) call(recording);
  });
  return {[graph] { graph.replay(); }, watched_allocations, watched_fences};
}

}  // namespace minimove::driver::device
