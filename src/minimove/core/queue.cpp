#include "minimove/core/queue.hpp"

#include "minimove/core/launch.hpp"

namespace minimove {

Graph::Graph(const Exec& exec, const std::function<void(const Queue&)>& calls) {
  detail::Recording recording;
  const auto record_on = [&](const Exec& instance) {
    Queue queue(instance);
    queue.recording_ = &recording;
    calls(queue);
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
    for (const auto& launch : launches) launch();
  };
}

}  // namespace minimove
