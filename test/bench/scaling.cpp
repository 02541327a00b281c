// Time and peak memory of the driver's own work, at a usual size and at ten times that.
// Usage: minimove_scaling FOLDER [NAME], where FOLDER takes about 1 GiB of scratch files.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "../driver/simulated_links.hpp"
#include "bench/problem/matrices.hpp"
#include "bench/problem/values.hpp"
#include "bench/ranks/coordinator.hpp"
#include "bench/reference/sparse.hpp"
#include "bench/run/collector.hpp"
#include "common/deck/deck.hpp"
#include "common/functions/hyb.hpp"
#include "common/matrix/entries.hpp"
#include "common/results/run_file.hpp"
#include "judge/output/verdict.hpp"

namespace minimove::driver {
namespace {

/// What a step reports: the seconds of the part that counts, and anything else worth saying.
using Outcome = std::pair<double, std::string>;

Csr graph_of(int64_t entries) {
  MatrixSpec spec{MatrixKind::uniform};
  spec.rows = spec.cols = entries / 16;
  return generate_matrix(spec, 1);
}

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

/// In a process of its own, so that each step has its own peak.
void apart(const std::function<void()>& work) {
  std::cout.flush();
  if (fork() == 0) {
    work();
    std::cout.flush();
    std::_Exit(0);
  }
  wait(nullptr);
}

Outcome read_matrix(const std::string& folder, int64_t entries) {
  const std::string path = folder + "/scaling.mtx";
  apart([&] {
    const Csr csr = graph_of(entries);
    std::ofstream out(path);
    out << "%%MatrixMarket matrix coordinate real general\n"
        << csr.rows << ' ' << csr.cols << ' ' << csr.nnz() << '\n';
    for (int64_t e = 0; e < csr.nnz(); ++e)
      out << fmt::format("{} {} {:.15g}\n", csr.col[e] + 1, static_cast<int>(e / 16 + 1),
                         unit_interval(mix(e)));
  });
  const Stopwatch watch;
  const Csr csr = to_csr(read_entries(path));
  const double seconds = watch.seconds();
  const auto bytes = static_cast<double>(std::ifstream(path, std::ios::ate).tellg());
  unlink(path.c_str());
  return {seconds, fmt::format("{:.0f} MB/s; peak {:.2f} x CSR", 1e-6 * bytes / seconds,
                               peak_bytes() / csr_bytes({csr.rows, csr.cols, csr.nnz()}, Precision::f64_r))};
}

Outcome generate(const std::string&, int64_t entries) {
  MatrixSpec spec{MatrixKind::rmat};
  spec.scale = 20;
  spec.per_row = entries >> 20;
  const Stopwatch watch;
  const int64_t nnz = generate_matrix(spec, 1).nnz();
  return {watch.seconds(), fmt::format("{} entries", nnz)};
}

Outcome permute(const std::string&, int64_t n) {
  const Stopwatch watch;
  materialise(permutation(Pattern::random, Precision::i32, n, 0, 1), n, 4);
  return {watch.seconds(), ""};
}

Outcome check_product(const std::string&, int64_t entries) {
  const Csr csr = graph_of(entries);
  const std::vector<double> ones(csr.nnz(), 1);
  const Stopwatch watch;
  reference::spmv('N', 1, {csr.rows, csr.cols, csr.row_ptr.data(), csr.col.data()}, ones.data(), ones.data(),
                  0, ones.data());
  return {watch.seconds(), ""};
}

Deck deck_of(const std::string& folder, const std::string& cases) {
  std::ofstream(folder + "/scaling.yaml") << "name: synthetic\ncases:\n" << cases;
  return load_deck({{folder + "/scaling.yaml"}});
}

Outcome expand(const std::string& folder, int64_t cases) {
  std::string entries;
  for (int64_t i = 0; i < cases / 8; ++i)
    entries +=
        fmt::format("- {{function: swap, n: {}, precision: [s, d, c, z], variant: [baseline, tuned]}}\n", i);
  const Stopwatch watch;
  describe_deck(deck_of(folder, entries));
  return {watch.seconds(), ""};
}

/// Rank 0's work for a run of 24 scored cases: taking the records in, the summary, and the file. The ranks
/// and their samples are made up, and the file says so.
Outcome merge(const std::string& folder, int64_t ranks) {
  std::string entries;
  for (int i = 0; i < 12; ++i)
    entries += fmt::format(
        "- {{name: synthetic-{}, function: swap, n: {}, weight: 1, variant: [baseline, tuned]}}\n", i,
        100'000'000 + i);
  const Deck deck = deck_of(folder, entries);
  Names hosts;
  for (int64_t rank = 0; rank < ranks; ++rank)
    hosts.push_back(fmt::format("synthetic{:05}", static_cast<int>(rank)));
  System system;
  system.build.version = system.build.commit = system.build.backend = "synthetic";
  system.device = {"synthetic GPU", "0", 80'000'000'000, 50'000'000, 0, 0, Gpu()};
  system.ceilings = {3000, 50, 50};
  std::ostringstream table;
  std::streambuf* screen = std::cout.rdbuf(table.rdbuf());
  double seconds = 0;
  const auto timed = [&](const auto& work) {
    const Stopwatch watch;
    work();
    seconds += watch.seconds();
  };
  Collector collector(deck, describe_deck(deck), {fmt::format("{}/synthetic-{}.json", folder, ranks)}, hosts);
  Coordinator coordinator(collector, ranks, 1e9, [](int, Message, const std::string&) {});
  for (int rank = 0; rank < ranks; ++rank) {
    system.host = hosts[rank];
    timed([&] { coordinator.receive(rank, Message::join, pack(system)); });
    for (size_t index = 0; index < deck.cases.size(); ++index) {
      Observed result{State::passed};
      result.moved_bytes = 3.2e9;
      Random random = Random(rank, Stream::x).fork(index);
      for (int sample = 0; sample < 20; ++sample)
        result.samples.seconds.push_back((rank % 997 == 7 ? 1.3e-3 : 1.1e-3) +
                                         2e-5 * unit_interval(random.next()));
      const std::string message = pack(Report{index, result});
      timed([&] { coordinator.receive(rank, Message::record, message); });
    }
  }
  timed([&] { collector.finish(true); });
  std::cout.rdbuf(screen);
  return {seconds, fmt::format("synthetic ranks; wrote synthetic-{}.json", ranks)};
}

/// The pairing of hosts of four ranks, the records of their links, and the verdict. One host
/// and one link are slow.
Outcome judge_exchange(const std::string&, int64_t ranks) {
  const Stopwatch watch;
  const Names hosts = test::simulated_hosts(ranks, 4);
  const size_t peer = Pairing(Pairs::spread, hosts).partner(0, 1).value();
  const Run run = test::simulated_exchange(hosts, "pairs: spread", [&](size_t a, size_t b) {
    return a / 4 == 7 || b / 4 == 7 || (a == 0 && b == peer) ? 0.5 : 1;
  });
  const Judgement judgement = judge(run);
  const std::string remark = fmt::format("{} links; {}", judgement.links.at(0).members,
                                         join(lines_of(judgement.verdict, true), "; "));
  return {watch.seconds(), remark};
}

}  // namespace
}  // namespace minimove::driver

int main(int argc, char** argv) {
  using namespace minimove::driver;
  if (argc < 2) return std::cerr << "Usage: minimove_scaling FOLDER [NAME]\n", exit_bad_input;
  const struct {
    const char *name, *unit;
    int64_t size;
    Outcome (*run)(const std::string&, int64_t);
  } steps[] = {{"reader", "entries", 2'000'000, read_matrix},
               {"rmat", "entries", 10 << 20, generate},
               {"permutation", "entries", 10'000'000, permute},
               {"reference", "entries", 10'000'000, check_product},
               {"deck", "cases", 10'000, expand},
               {"merge", "ranks", 1'000, merge},
               {"links", "ranks", 10'000, judge_exchange}};
  for (const auto& step : steps) {
    for (const int64_t size : {step.size, 10 * step.size}) {
      if (argc > 2 && std::string(argv[2]) != step.name) continue;
      apart([&] {
        const auto [seconds, remark] = step.run(argv[1], size);
        std::cout << fmt::format("{:<12} {:10} {:<8} {:7.3f} s {:>10}  ", step.name, size, step.unit, seconds,
                                 bytes_text(peak_bytes()))
                  << remark << '\n';
      });
    }
  }
}
