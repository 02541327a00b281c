#include <filesystem>
#include <iostream>

#include "bench/rocm/bench.hpp"
#include "common/deck/values.hpp"
#include "common/model/settings.hpp"
#include "common/support/build_info.hpp"
#include "judge/output/table.hpp"

namespace minimove::driver {
namespace {

const std::vector<BenchFlag> rocblas_working_flags{
    {{"-f", "--function"},
     nullptr,
     "swap, swap_batched, swap_strided_batched, set_get_vector[_async], set_get_matrix[_async]"},
    {{"-r", "--precision"}, "f32_r", "s, d, c, z or f32_r, f64_r, f32_c, f64_c"},
    {{"--a_type"}, nullptr, "Overrides --precision"},
    {{"-m", "--sizem"}, "128", "Rows of a matrix"},
    {{"-n", "--sizen"}, "128", "Elements of a vector, or columns of a matrix"},
    {{"--incx"}, "1", "Increment of x"},
    {{"--incy"}, "1", "Increment of y"},
    {{"--lda"}, "128", "Leading dimension of the host source"},
    {{"--ldb"}, "128", "Leading dimension of the host destination"},
    {{"--incb", "--ldd"}, "128", "Increment or leading dimension on the device"},
    {{"--batch", "--batch_count"}, "1", "Pairs of vectors"},
    {{"--stride_x", "--stridex"}, "16384", "Elements from one x to the next"},
    {{"--stride_y", "--stridey"}, "16384", "Elements from one y to the next"},
    {{"-i", "--iters"}, "10", "Timed calls"},
    {{"-j", "--cold_iters"}, "2", "Calls before timing"},
    {{"-v", "--verify"}, "0", "1: check the result, and print the norm of its error"},
    {{"-t", "--test"}, "0", "1: check the result"},
    {{"--init", "--initialization"}, "hpl", "hpl, rand_int or trig_float"},
    {{"--api"}, "0", "0 to 5; all make the same 64-bit call"},
    {{"--parallel_devices"}, "0", "Run on this many devices at once, from device 0 on"},
    {{"--device"}, "0", "The GPU to use"},
    {{"--yaml"}, nullptr, "Time the cases of a deck or a log"},
    {{"--data"}, nullptr, "Time the cases of a binary file from rocblas_gentest.py"},
    {{"-I", "--include-dir"}, "", "Where the deck's includes are, or the data's rocblas_common.yaml"},
    {{"--function_filter"}, "", "Only the functions that contain this"},
    {{"--name_filter"}, "", "Only the tests whose name contains this"},
    {{"--variant"}, "tuned", "baseline, tuned or vendor"},
    {{"--HMM"}, nullptr, "Use managed memory", false},
    {{"--log_function_name"}, nullptr, "Print the function first", false},
    {{"--log_datatype"}, nullptr, "Print the types first", false},
    {{"-z", "--z"}, nullptr, "Both of those", false},
    {{"--rocblas_tensile_commit_hash", "--version"}, nullptr, "Print the version", false},
    {{"-h", "--help"}, nullptr, "Print this", false}};

const std::vector<BenchFlag> rocblas_flags = with_idle_flags(
    rocblas_working_flags,
    "-k --sizek --kl --ku --ldc --stride_a --stride_b --stride_c --stride_d --alpha --alphai --beta --betai "
    "--b_type --c_type --d_type --compute_type --composite_compute_type --transposeA --transposeB --side "
    "--uplo "
    "--diag --algo --solution_index --flags --geam_ex_op --workspace --math_mode --flush_batch_count "
    "--flush_memory_size",
    "--atomics_allowed --atomics_not_allowed --any_stride --outofplace --fortran");

RocmTest test_from_flags(const BenchFlags& flags) {
  const NodePtr function = flags.value("--function");
  RocmTest test{
      {"function", scalar_node(rocblas_functions[read_choice("function", *function, rocblas_functions)],
                               Location("rocblas-bench"))},
      {"a_type", flags.value(flags.given("--a_type") ? "--a_type" : "--precision")},
      {"norm_check", flags.value("--verify")},
      {"HMM", scalar_node(flags.given("--HMM") ? "1" : "0", Location("--HMM"))}};
  flags.integer("--sizen", 0);
  flags.integer("--api", 0, 5);
  read_choice("initialization", *flags.value("--initialization"), {"hpl", "rand_int", "trig_float"});
  for (const std::string key :
       {"incx", "incy", "lda", "ldb", "ldd", "batch_count", "iters", "cold_iters", "initialization"})
    test[key] = flags.value("--" + key);
  for (const auto& [key, flag] :
       {std::pair{"M", "--sizem"}, {"N", "--sizen"}, {"stride_x", "--stridex"}, {"stride_y", "--stridey"}})
    test[key] = flags.value(flag);
  return test;
}

bool takes_file(const BenchFlags& flags) { return flags.given("--yaml") || flags.given("--data"); }

/// As upstream, a file's cases outrank the flags.
void note_outranked_flags(const BenchFlags& flags) {
  const Names beside_file{"--yaml", "--data",   "--include-dir", "--function_filter",   "--name_filter",
                          "--test", "--device", "--variant",     "--log_function_name", "--log_datatype",
                          "--z"};
  Names outranked;
  for (const BenchFlag& flag : rocblas_working_flags) {
    const std::string& name = flag.names.back();
    if (flags.given(name) && !contains(beside_file, name)) outranked.push_back(name);
  }
  if (!outranked.empty())
    std::cerr << "minimove: without effect on the cases of a file: " << join(outranked, ", ") << '\n';
}

std::string layout_file(const std::string& data, const std::string& directory) {
  const auto path =
      std::filesystem::path(directory.empty() ? directory_of(data) : directory) / "rocblas_common.yaml";
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  throw InputError(Location("--data"),
                   fmt::format("needs the rocblas_common.yaml that {} was made with, which gives its layout; "
                               "put it beside the file, or give its folder to -I",
                               quote(data)));
}

std::vector<RocmTest> tests_from_file(const BenchFlags& flags) {
  if (flags.given("--yaml") && flags.given("--data"))
    throw InputError(Location("--data"), "cannot stand beside --yaml");
  note_outranked_flags(flags);
  const std::string directory = flags.text("--include-dir");
  const std::string path = flags.text(flags.given("--data") ? "--data" : "--yaml");
  ForeignTests foreign;
  std::vector<RocmTest> tests =
      flags.given("--data")
          ? read_binary_tests(path, layout_file(path, directory), foreign)
          : expand_rocm(parse_yaml(read_with_includes(path, directory.empty() ? Names() : Names{directory})),
                        foreign);
  if (!foreign.empty()) std::cerr << "minimove: " << describe(foreign) << '\n';
  return tests;
}

std::vector<Case> wanted_cases(const BenchFlags& flags) {
  std::vector<RocmTest> tests;
  for (RocmTest& test : takes_file(flags) ? tests_from_file(flags) : std::vector{test_from_flags(flags)}) {
    const std::string& function = test["function"]->text;
    const std::string name = test.count("name") != 0 ? test["name"]->text : "rocblas-bench";
    if (!contains(rocblas_functions, function) ||
        function.find(flags.text("--function_filter")) == std::string::npos ||
        name.find(flags.text("--name_filter")) == std::string::npos) {
      continue;
    }
    test["timing"] = scalar_node("1", Location("rocblas-bench"));
    test["unit_check"] = flags.value("--test");
    tests.push_back(std::move(test));
  }
  if (tests.empty()) throw InputError("no case of a function that miniMove has is left to run");
  return bench_cases(tests, flags.text("--variant"), takes_file(flags));
}

void print_row(const BenchFlags& flags, const Result& result) {
  const Case& c = result.resolved;
  Names names;
  Names values;
  const auto add = [&](const std::string& name, const auto& value) {
    names.push_back(name);
    values.push_back(fmt::to_string(value));
  };
  if (flags.given("--log_function_name") || flags.given("--z")) add("function", c.function->name);
  if (flags.given("--log_datatype") || flags.given("--z")) {
    for (const char* name : {"a_type", "b_type", "c_type", "d_type", "compute_type"})
      add(name, name_of(c.precision));
  }
  for (const Setting& setting : params_of(c)) {
    const std::string key(setting.key);
    if (contains({"rows", "cols", "n"}, key)) add(key == "rows" ? "M" : "N", describe(setting.value));
    if (contains({"lda", "ldb", "ldd", "incx", "incy", "stride_x", "stride_y", "batch_count"}, key))
      add(key, describe(setting.value));
  }
  const double seconds = result.samples.seconds[0];
  add("cold_iters", fmt::format(" {}", c.cold_iters));
  add("hot_iters", fmt::format(" {}", c.calls_per_sample));
  add("rocblas-GB/s", fmt::format(" {:g}", 1e-9 * c.work({}).bytes / seconds));
  add("us", fmt::format(" {:g}", 1e6 * seconds));
  if (c.verify) add("CPU-us", fmt::format("{:g}", 1e6 * result.reference_seconds));
  if (result.norm_error) add("norm_error_1", fmt::format("{:g}", *result.norm_error));
  std::cout << join(names, ",") << '\n' << join(values, ",") << std::endl;
}

int run_cases(const std::vector<Case>& cases, const BenchFlags& flags, const Invocation& invocation,
              const DeviceSeat& seat) {
  Bench bench(invocation, flags, seat);
  if (seat.devices > 1)
    std::cout << (seat.device > 0 ? "\n" : "") << "Device " << seat.device << " of " << seat.devices << '\n';
  print_system(std::cout, bench.system());
  std::cout << '\n';
  for (const Case& c : cases) {
    const Result result = bench.run(c);
    if (result.ran() && !result.samples.seconds.empty()) print_row(flags, result);
    if (result.ran() && !c.timing && !c.check_status)
      std::cerr << "minimove: " << c.function->name
                << " has no row: --iters is under 1, so nothing was timed\n";
  }
  return bench.exit_status();
}

}  // namespace

int rocblas_bench_command(const Names& arguments, const Invocation& invocation) {
  const BenchFlags flags(rocblas_flags, arguments);
  if (flags.given("--help")) {
    flags.print_help("rocblas-bench");
    return exit_ok;
  }
  if (flags.given("--version")) {
    std::cout << "miniMove " << build_info.version << ' ' << build_info.commit << '\n';
    return exit_ok;
  }
  const auto devices = static_cast<int>(flags.integer("--parallel_devices", 0, 64));
  const std::vector<Case> cases = wanted_cases(flags);
  if (devices <= 1 || takes_file(flags)) return run_cases(cases, flags, invocation, {});
  if (!device::is_gpu())
    std::cerr << "minimove: a CPU build has one device, which the " << devices << " runs share\n";
  return on_each_device(devices,
                        [&](const DeviceSeat& seat) { return run_cases(cases, flags, invocation, seat); });
}

}  // namespace minimove::driver
