// rocsparse-bench's --bench-x: any flag with several values multiplies the runs.
#include <ctime>
#include <iostream>

#include "bench/problem/random.hpp"
#include "bench/rocm/rocsparse_bench.hpp"
#include "common/deck/values.hpp"
#include "common/model/settings.hpp"
#include "common/results/system.hpp"
#include "common/support/output_file.hpp"

namespace minimove::driver {
namespace {

struct SweepLine {
  std::vector<Axis> flags;  ///< The x axis last, so that it changes fastest.
  int64_t repeats = 1;
  std::string output = "a.json";
  bool table = false, raw = true;
};

bool is_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

SweepLine parse_sweep(const Names& arguments) {
  std::vector<Axis> all;
  for (const std::string& word : arguments) {
    if (!is_flag(word) && all.empty()) throw InputError(quote(word) + " follows no flag");
    if (is_flag(word)) {
      all.push_back({word, {}});
    } else {
      all.back().values.push_back(scalar_node(word, Location(all.back().key)));
    }
  }
  SweepLine line;
  std::optional<Axis> axis;
  for (size_t i = 0; i < all.size(); ++i) {
    const auto& [name, values] = all[i];
    const size_t wanted =
        name == "--bench-x" || name == "--bench-std" || name == "--bench-no-rawdata" ? 0 : 1;
    if (name.rfind("--bench-", 0) == 0 ? values.size() != wanted : values.empty())
      throw InputError(Location(name), wanted == 0 ? "takes no value" : "needs one value");
    if (name == "--bench-x") {
      if (axis || i + 1 == all.size() || all[i + 1].values.empty())
        throw InputError(Location(name), "must stand once, before a flag and its values");
      axis = all[++i];
    } else if (name == "--bench-n") {
      line.repeats = read_count(name, *values[0], 1);
    } else if (name == "--bench-o") {
      line.output = values[0]->text;
    } else if (wanted == 0) {
      (name == "--bench-std" ? line.table : line.raw) = name == "--bench-std";
    } else {
      line.flags.push_back(all[i]);
    }
  }
  if (!axis) throw InputError("the --bench- flags need --bench-x");
  line.flags.push_back(*axis);
  return line;
}

/// The median, and a 95% interval from the means of 200 resamples of 10, as strings.
Json with_interval(const std::vector<double>& values) {
  Random random(1, Stream::x);
  std::vector<double> means(200);
  for (double& mean : means) {
    for (int draw = 0; draw < 10; ++draw)
      mean += values[random.below(static_cast<int64_t>(values.size()))] / 10;
  }
  std::sort(means.begin(), means.end());
  const double median = statistics_of(values).median;
  return Names{fmt::format("{:g}", median), fmt::format("{:g}", std::min(median, means[5])),
               fmt::format("{:g}", std::max(median, means[194]))};
}

Json time_repeatedly(Bench& bench, const Case& c, const SweepLine& line) {
  std::vector<double> times, flops, bandwidths;
  std::string legend, data;
  for (int64_t repeat = 0; repeat < line.repeats; ++repeat) {
    const Result result = bench.run(c);
    if (!result.ran()) break;
    const SparseRow row(result);
    if (line.table) std::cout << row.legend << '\n' << row.data << '\n';
    times.push_back(row.milliseconds);
    flops.push_back(row.gflops);
    bandwidths.push_back(row.gbytes);
    legend = row.legend;
    data = row.data;
  }
  // A run that gave no figures keeps its place among the results, with upstream's 0 for "not reported".
  if (times.empty()) times = flops = bandwidths = {0};
  Json timing{{"time", with_interval(times)},
              {"flops", with_interval(flops)},
              {"bandwidth", with_interval(bandwidths)}};
  if (line.raw) timing.update({{"raw_legend", legend}, {"raw_data", data}});
  return timing;
}

}  // namespace

int rocsparse_sweep(const Names& arguments, Invocation invocation) {
  const SweepLine line = parse_sweep(arguments);
  for (const Axis& flag : line.flags) {
    if ((flag.key == "-d" || flag.key == "--device") && flag.values.size() > 1)
      throw InputError(Location(flag.key), "cannot be swept: a run has one device");
  }
  limit_cases(count_of(line.flags), Location("--bench-x"));

  std::vector<std::pair<Names, Case>> runs;
  Names xargs, yargs, inputs;
  for (const NodePtr& value : line.flags.back().values) xargs.push_back(value->text);
  for_each_choice(line.flags, [&](const std::vector<NodePtr>& choice) {
    Names words, varying;
    for (size_t i = 0; i < choice.size(); ++i) {
      const auto& [flag, values] = line.flags[i];
      words.insert(words.end(), {flag, choice[i]->text});
      if (values.size() > 1 && i + 1 < choice.size()) varying.push_back(flag + "=" + choice[i]->text);
    }
    if (runs.size() % xargs.size() == 0) yargs.push_back(join(varying, " "));
    runs.emplace_back(words, rocsparse_case(parse_rocsparse_flags(words)));
    for (const std::string& file : files_of(runs.back().second, slot::File::Use::read))
      inputs.push_back(file);
  });
  Outputs(inputs).claim(line.output);

  Bench bench(std::move(invocation), parse_rocsparse_flags(runs[0].first));
  const std::time_t now = std::time(nullptr);
  Json file{{"date", trim(std::ctime(&now))},
            {"rocSPARSE version", "miniMove " + bench.system().build.version},
            {"config gpu", encode(bench.system())["device"]},
            {"cmdline", "rocsparse-bench " + join(arguments, " ")},
            {"xargs", xargs},
            {"yargs", yargs},
            {"results", Json::array()}};
  for (const auto& [words, c] : runs) {
    file["results"].push_back(
        {{"cmdline", "rocsparse-bench " + join(words, " ")}, {"timing", time_repeatedly(bench, c, line)}});
  }
  write_output(line.output, [&](std::ostream& out) { out << dump(file, 1) << '\n'; });
  return bench.exit_status();
}

}  // namespace minimove::driver
