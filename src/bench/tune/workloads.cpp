// The cases on which launch parameters are tried.
#include <cmath>

#include "bench/tune/tuner.hpp"
#include "common/deck/sweep.hpp"

namespace minimove::driver {

LaunchValues Workload::part_of(const LaunchValues& values) const {
  LaunchValues part;
  for (const auto& [name, value] : values) {
    for (const std::string& prefix : prefixes) {
      if (name.rfind(prefix, 0) == 0) part[name] = value;
    }
  }
  return part;
}

std::vector<Workload> tuning_workloads(const Device& device, int64_t bytes) {
  std::vector<Workload> all;
  const auto add = [&](const Names& prefixes, const std::string& keys) {
    const NodePtr entry = parse_yaml(source_from("{timing: false, " + keys + "}", Location("tune"))).at(0);
    for (Case& c : expand_entries({{entry}}, map_node(entry->where), false))
      all.push_back({prefixes, std::move(c)});
  };
  /// How many elements of `each` bytes make `wanted` bytes, within the limit.
  const auto count = [&](int64_t each, int64_t wanted = INT64_MAX) {
    return std::max<int64_t>(1, std::min(wanted, bytes) / each);
  };
  const auto edge = [](int64_t points) { return std::max<int64_t>(2, std::llround(std::cbrt(points))); };
  constexpr int64_t kib = 1 << 10, mib = 1 << 20;
  const int64_t cache = std::max(device.cache_bytes, mib);

  add({"swap.least"}, fmt::format("function: swap, n: [{}, {}]", count(16, 16 * kib), count(16, 4 * mib)));
  add({"swap.words", "swap.streaming", "product.prefetch"}, fmt::format("function: swap, n: {}", count(16)));
  add({"swap.streaming"}, fmt::format("function: swap, n: {}", count(16, cache / 2)));
  add({"swap.strided"}, fmt::format("function: swap, n: {}, incx: 2, incy: 2", count(32)));

  const char* vectors = "function: [set_vector, get_vector]";
  // A shorter vector leaves the largest staging part empty, and may lie in the host's cache.
  for (const int step : {1, 2}) {
    add({"transfer.staging", "transfer.chunks", "transfer.streaming"},
        fmt::format("{0}, n: {1}, incx: {2}, incy: {2}", vectors, count(16), step));
  }
  add({"transfer.chunks", "transfer.least", "transfer.streaming"},
      fmt::format("{}, n: {}", vectors, count(8, 8 * mib)));
  add({"transfer.kernel"}, fmt::format("{}, n: {}, host_memory: [pinned, pageable]", vectors, count(16)));
  add({"transfer.direct"}, fmt::format("{}, n: [{}, {}]", vectors, count(8, 128 * kib), count(8, mib)));
  for (const int64_t rows : {count(32, 8 * kib), count(32, 64 * kib), count(32, mib)}) {
    add({"transfer.engine"},
        fmt::format("function: [set_matrix, get_matrix], host_memory: pinned, rows: {0}, cols: {1}, "
                    "lda: {2}, ldb: {2}",
                    rows, count(16 * rows, 32 * mib), rows + 16));
  }

  const char* invert = "function: inverse_permutation";
  // The scatter is launched after a partition too, and its shape decides how soon it ends.
  const Names passes{"inversion.blocks", "inversion.items", "inversion.scatter"};
  add(passes, fmt::format("{}, n: [{}, {}], pattern: random", invert, count(4), count(9)));
  add({"inversion.partition"},
      fmt::format("{}, n: [{}, {}, {}, {}], pattern: random", invert, count(8, cache / 8),
                  count(8, cache * 3 / 4), count(8, cache * 3 / 2), count(8, 3 * cache)));
  add({"inversion.scatter"},
      fmt::format("{}, n: [{}, {}], pattern: near_identity", invert, count(4), count(8, cache / 2)));

  const auto product = [&](const Names& prefixes, const std::string& matrix) {
    add(prefixes, "function: hybmv, matrix: {" + matrix + "}");
  };
  const Names slices{"product.diagonals", "product.die", "product.prefetch"};
  product(slices, fmt::format("kind: stencil27, grid: {}", edge(count(27 * 12))));
  product(slices, fmt::format("kind: stencil7, grid: {}", edge(count(7 * 12))));
  product({"product.task", "product.die", "product.prefetch"},
          fmt::format("kind: mesh, entries: {}", count(12)));
  product({"product.task"}, fmt::format("kind: mesh, dimensions: 2, entries: {}", count(24)));
  product({"product.gather"}, fmt::format("kind: mesh, order: random, entries: {}", count(24)));
  product({"product.task", "product.near", "product.gather"},
          fmt::format("kind: rmat, per_row: 16, scale: {}", std::lround(std::log2(count(16 * 12) + 1))));
  product({"product.near"},
          fmt::format("kind: uniform, rows: {}, cols: 65536, per_row: 256", count(256 * 48)));
  product({"product.task", "product.panel"},
          fmt::format("kind: uniform, rows: {}, per_row: 16", count(16 * 9) + 16));
  product({"product.panel"},
          fmt::format("kind: band, rows: {}, width: 1, dense_rows: 8", count(16 * 9) + 16));
  return all;
}

}  // namespace minimove::driver
