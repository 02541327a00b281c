#include "minimove/core/queue.hpp"

#include "minimove/core/launch.hpp"

namespace minimove {

struct Graph::State {
  Kokkos::Experimental::Graph<Exec> graph;
};

Graph::Graph(const Exec& exec, const std::function<void(const Queue&)>& calls) {
  bool empty = true;
  auto graph = Kokkos::Experimental::create_graph(exec, [&](const auto& root) {
    detail::Recording recording{root};
    Queue queue(exec);
    queue.recording_ = &recording;
    calls(queue);
    empty = recording.kernels == 0;
  });
  if (!empty) state_ = std::make_shared<State>(State{std::move(graph)});
}

void Graph::replay() const {
  if (state_) state_->graph.submit();
}

}  // namespace minimove
