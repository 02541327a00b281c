#include <cmath>
#include <ctime>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "bench/problem/random.hpp"
#include "bench/rocm/bench.hpp"
#include "common/deck/values.hpp"
#include "common/functions/hyb.hpp"
#include "common/functions/permutation.hpp"
#include "common/model/settings.hpp"
#include "common/results/system.hpp"
#include "common/support/matrix_names.hpp"
#include "common/support/output_file.hpp"
#include "judge/output/table.hpp"

namespace minimove::driver {
namespace {

const std::vector<BenchFlag> rocsparse_working_flags{
    {{"-f", "--function"}, "axpyi", "hybmv, csr2hyb, hyb2csr, identity or inverse_permutation"},
    {{"-r", "--precision"}, "s", "s, d, c or z"},
    {{"-m", "--sizem"}, "128", "Rows"},
    {{"-n", "--sizen"}, "128", "Columns, or entries of a permutation"},
    {{"-z", "--sizennz"}, "32", "As upstream, it has no effect on these matrices"},
    {{"--alpha"}, "1", "alpha"},
    {{"--beta"}, "0", "beta"},
    {{"--transposeA"}, "N", "N, T or C"},
    {{"--indexbaseA"}, "0", "0 or 1"},
    {{"--hybpart"}, "0", "0 auto, 1 user, 2 max"},
    {{"--hybellwidth"}, "0", "For partition 1: a multiple of the mean row length; for csr2hyb, the width"},
    {{"-i", "--iters"}, "10", "Timed calls"},
    {{"-v", "--verify"}, "0", "1: check the result"},
    {{"-d", "--device"}, "0", "The GPU to use"},
    {{"--file"}, nullptr, "A matrix file of any of these five kinds"},
    {{"--rocsparseio"}, nullptr, "A CSR matrix in rocSPARSE's binary format"},
    {{"--rocalution"}, nullptr, "A .csr matrix file"},
    {{"--mtx"}, nullptr, "A Matrix Market file"},
    {{"--smtx"}, nullptr, "A .smtx pattern"},
    {{"--bsmtx"}, nullptr, "A .bsmtx pattern of blocks"},
    {{"--matrices-dir"}, "", "Where the matrix files are"},
    {{"--dimx"}, "0", "With --dimy, a 9-point Laplacian"},
    {{"--dimy"}, "0", ""},
    {{"--dimz"}, "0", "With both, a 27-point Laplacian"},
    {{"--laplacian-dim"}, nullptr, "Both --dimx and --dimy"},
    {{"--diag_l"}, "0", "With --diag_u, a tridiagonal matrix with these offsets"},
    {{"--diag_u"}, "0", ""},
    {{"--diag_ll"}, "0", "With --diag_uu too, a pentadiagonal one"},
    {{"--diag_uu"}, "0", ""},
    {{"--variant"}, "tuned", "baseline, tuned, kokkos-kernels or vendor"},
    {{"-h", "--help"},
     nullptr,
     "Print this. Sweeps: --bench-x, --bench-n, --bench-o, --bench-std, --bench-no-rawdata",
     false}};

const std::vector<BenchFlag> rocsparse_flags = with_idle_flags(
    rocsparse_working_flags,
    "-k --sizek --blockdim --row-blockdimA --col-blockdimA --row-blockdimB --col-blockdimB --threshold "
    "--percentage --transposeB --indexbaseB --indexbaseC --indexbaseD --action --matrix_type --diag --uplo "
    "--storage --apolicy --indextype --direction --order --orderB --orderC --format --formatA --formatB "
    "--denseld "
    "--batch_count --batch_count_A --batch_count_B --batch_count_C --batch_stride --memstat-report "
    "--spmv_alg "
    "--itilu0_alg --spmm_alg --sddmm_alg --gtsv_interleaved_alg --formatC --iters_inner --slicesize "
    "--nfreeiter --nmaxiter",
    "--sparsity-pattern-statistics --no-stage-analysis");

/// Upstream takes the first source that is given, in this order. A file keeps its own name.
std::string matrix_source(const BenchFlags& flags, std::string& file) {
  for (const std::string flag : {"--file", "--rocsparseio", "--rocalution", "--mtx", "--smtx", "--bsmtx"}) {
    if (!flags.given(flag)) continue;
    file = std::filesystem::path(flags.text("--matrices-dir")) / flags.text(flag);
    const std::string extension = flag == "--rocalution" ? ".csr" : "." + flag.substr(2);
    std::error_code ignored;
    if (flag != "--file" && !std::filesystem::exists(file, ignored) &&
        std::filesystem::exists(file + extension, ignored))
      file += extension;
    if (ends_with(flag, "smtx") && ending_of(file) != extension)
      throw InputError(
          Location(flag),
          fmt::format("the name of {} must end in {}, since nothing in such a file shows its format",
                      quote(file), extension));
    return "zero";
  }
  if (flags.given("--laplacian-dim")) {
    if (flags.given("--dimx") || flags.given("--dimy") || flags.given("--dimz"))
      throw InputError(Location("--laplacian-dim"), "cannot stand beside --dimx, --dimy or --dimz");
    if (flags.integer("--laplacian-dim", 0) > 0) return "laplace_2d";
  }
  const auto both_set = [&](const char* first, const char* second) {
    const bool set = flags.integer(first, -INT32_MAX) != 0;
    if (set != (flags.integer(second, -INT32_MAX) != 0))
      throw InputError(Location(fmt::format("{} and {}", first, second)), "must be given together");
    return set;
  };
  if (both_set("--dimx", "--dimy")) return flags.integer("--dimz", 0) != 0 ? "laplace_3d" : "laplace_2d";
  if (flags.integer("--dimz", 0) != 0) throw InputError(Location("--dimz"), "needs --dimx and --dimy");
  const bool outer = both_set("--diag_ll", "--diag_uu");
  if (both_set("--diag_l", "--diag_u")) return outer ? "pentadiagonal" : "tridiagonal";
  if (outer) throw InputError(Location("--diag_ll"), "needs --diag_l and --diag_u");
  return "random";
}

std::string import_name(const MatrixSpec& matrix) {
  switch (matrix.kind) {
    case MatrixKind::laplace_2d: return "L2D";
    case MatrixKind::laplace_3d: return "L3D";
    case MatrixKind::tridiagonal: return "tri";
    case MatrixKind::pentadiagonal: return "penta";
    default: return matrix.file.empty() ? "rand" : std::filesystem::path(matrix.file).stem().string();
  }
}

Case rocsparse_case(const BenchFlags& flags) {
  const Location where("rocsparse-bench");
  const auto choice = [&](const char* flag, const Names& typed, const std::string& prefix,
                          const Names& meant) {
    return scalar_node(prefix + meant[read_choice(flag, *flags.value(flag), typed)], where);
  };

  std::string file;
  flags.integer("--sizem", 0);
  flags.integer("--sizen", 0);
  flags.integer("--iters", 1);
  for (const char* flag : {"--alpha", "--beta"}) {
    if (std::isnan(read_real(flag, *flags.value(flag)))) throw InputError(Location(flag), "must be finite");
  }
  RocmTest test{
      {"function", choice("--function", rocsparse_functions, "", rocsparse_functions)},
      {"compute_type", choice("--precision", {"s", "d", "c", "z"}, "", {"f32_r", "f64_r", "f32_c", "f64_c"})},
      {"transA", choice("--transposeA", {"N", "T", "C"}, "rocsparse_operation_",
                        {"none", "transpose", "conjugate_transpose"})},
      {"baseA", choice("--indexbaseA", {"0", "1"}, "rocsparse_index_base_", {"zero", "one"})},
      {"part", choice("--hybpart", {"0", "1", "2"}, "rocsparse_hyb_partition_", {"auto", "user", "max"})},
      {"matrix", scalar_node("rocsparse_matrix_" + matrix_source(flags, file), where)},
      {"timing", scalar_node("1", where)}};
  const std::pair<const char*, const char*> copied[] = {
      {"M", "--sizem"},          {"N", "--sizen"},     {"alpha", "--alpha"},       {"beta", "--beta"},
      {"algo", "--hybellwidth"}, {"iters", "--iters"}, {"unit_check", "--verify"}, {"dimx", "--dimx"},
      {"dimy", "--dimy"},        {"dimz", "--dimz"},   {"l", "--diag_l"},          {"u", "--diag_u"},
      {"ll", "--diag_ll"},       {"uu", "--diag_uu"}};
  for (const auto& [key, flag] : copied) test[key] = flags.value(flag);
  if (flags.given("--laplacian-dim")) test["dimx"] = test["dimy"] = flags.value("--laplacian-dim");
  return bench_cases({test}, flags.text("--variant"), false, file)[0];
}

/// Upstream's figures for a result, and its two lines.
struct SparseRow {
  explicit SparseRow(const Result& result);
  double milliseconds, gflops = 0, gbytes = 0;
  std::string legend, data;
};

SparseRow::SparseRow(const Result& result) : milliseconds(1e3 * result.samples.seconds[0]) {
  const Case& c = result.resolved;
  const MatrixShape& shape = result.shape;
  const std::string& function = c.function->name;
  std::vector<std::pair<std::string, std::string>> columns;
  const auto add = [&](const char* name, const auto& value) {
    columns.emplace_back(name, (std::ostringstream() << std::fixed << std::setprecision(2) << value).str());
  };
  if (!c.function->takes_indices) add("M", shape.rows);
  add("N", c.function->takes_indices ? c.own.as<PermutationParameters>().n : shape.cols);
  if (function == "hybmv") {
    const auto& product = c.own.as<ProductParameters>();
    // Upstream counts the same flops for complex numbers as for real ones, and M even when transposed.
    gflops =
        1e-6 * static_cast<double>(2 * shape.nnz + (product.beta != 0.0 ? shape.rows : 0)) / milliseconds;
    add("nnz_A", shape.nnz);
    add("alpha", product.alpha.real());
    add("beta", product.beta.real());
    add("partition", name_of(product.partition));
    if (product.partition == HybPartition::user) add("ell_width", shape.ell_width);
    add("GFlop/s", gflops);
  } else {
    gbytes = 1e-6 * c.work(shape).bytes / milliseconds;
    if (function == "csr2hyb") add("ell_nnz", shape.rows * shape.ell_width);
    if (function == "csr2hyb") add("coo_nnz", shape.coo_nnz);
    add("GB/s", gbytes);
  }
  add("msec", milliseconds);
  add("iter", c.calls_per_sample);
  add("verified", result.state == State::passed ? "yes" : "no");
  add("function", function);
  add("import", c.function->takes_indices ? "rand" : import_name(c.own.as<MatrixParameters>().matrix));
  add("ctype", c.function->takes_indices ? "f32_r" : name_of(c.precision));
  add("itype", "i32");
  add("jtype", "i32");

  size_t width = 0;
  for (const auto& column : columns) width = std::max(width, column.first.size() + 4);
  for (const auto& [name, value] : columns) {
    const int cell =
        static_cast<int>(std::max(width, value.size() + 1));  // A long value must not run into the next.
    legend += fmt::format("{:<{}}", name, cell);
    data += fmt::format("{:<{}}", value, cell);
  }
}

/// A command line with --bench-x, on which any flag with several values multiplies the runs.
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
    runs.emplace_back(words, rocsparse_case(BenchFlags(rocsparse_flags, words)));
    for (const std::string& file : files_of(runs.back().second, slot::File::Use::read))
      inputs.push_back(file);
  });
  Outputs(inputs).claim(line.output);

  Bench bench(std::move(invocation), BenchFlags(rocsparse_flags, runs[0].first));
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

}  // namespace

int rocsparse_bench_command(const Names& arguments, Invocation invocation) {
  if (std::any_of(arguments.begin(), arguments.end(),
                  [](const std::string& word) { return word.rfind("--bench-", 0) == 0; })) {
    return rocsparse_sweep(arguments, std::move(invocation));
  }
  const BenchFlags flags(rocsparse_flags, arguments);
  if (flags.given("--help")) {
    flags.print_help("rocsparse-bench");
    return exit_ok;
  }
  const Case c = rocsparse_case(flags);
  Bench bench(std::move(invocation), flags);
  print_system(std::cerr, bench.system());
  if (const Result result = bench.run(c); result.ran()) {
    const SparseRow row(result);
    std::cout << row.legend << '\n' << row.data << '\n';
  }
  return bench.exit_status();
}

}  // namespace minimove::driver
