#include "minimove/core/queue.hpp"

#include "minimove/core/launch.hpp"

namespace minimove {
namespace {

thread_local int open_recordings = 0;

struct OpenRecording {
  OpenRecording() { ++open_recordings; }
  ~OpenRecording() { --open_recordings; }
};

}  // namespace

void detail::require_not_left_out(const char* routine, const Queue& queue) {
  if (open_recordings == 0 || queue.recording() != nullptr) return;
  throw InvalidValue(routine,
                     "a graph is being recorded, and this call would run now and be left out of it; ",
                     "give it the graph's Queue if it takes one, or else make it outside the recording");
}

Graph::Graph(const Exec& exec, const std::function<void(const Queue&)>& calls) {
  detail::Recording recording{exec};
  const auto record_on = [&](const Exec& instance) {
    const OpenRecording open;
    Queue queue(instance);
    queue.recording_ = &recording;
    calls(queue);
    // A replay may still be running when the last copy of the graph goes.
    kept_.reset(new auto(std::move(recording.kept)), [exec](const auto* kept) {
      detail::fence(exec, "minimove::Graph::release");
      delete kept;
    });
  };
#if MINIMOVE_KOKKOS_GRAPHS
  // The nodes of a graph that is made as below belong to Kokkos's own GPU.
  if (detail::device_of(exec) == detail::device_of(Exec())) {
#if KOKKOS_VERSION >= 40600
    // Kokkos 5 wants the nodes on the default instance, and is told the real one when the graph is submitted.
    const auto graph = Kokkos::Experimental::create_graph<Exec>([&](const auto& root) {
      recording.last = root;
      record_on(Exec());
    });
    replay_ = [graph, exec] { graph.submit(exec); };
#else
    const auto graph = Kokkos::Experimental::create_graph(exec, [&](const auto& root) {
      recording.last = root;
      record_on(exec);
    });
    replay_ = [graph] { graph.submit(); };
#endif
    if (recording.kernels == 0) replay_ = [] {};
    return;
  }
#endif
  record_on(exec);
  replay_ = [launches = recording.launches] {
    for (const auto& launch : launches) {
      launch();
      detail::check_launch("a recorded kernel");
    }
  };
}

void Graph::replay() const {
  if (open_recordings > 0) detail::require_not_left_out("Graph::replay", Exec());
  replay_();
}

}  // namespace minimove
