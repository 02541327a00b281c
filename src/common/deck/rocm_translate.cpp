#include <cmath>
#include <filesystem>

#include "common/deck/keys.hpp"
#include "common/deck/rocm.hpp"
#include "common/deck/values.hpp"

namespace minimove::driver {
namespace {

std::string without_bad_arg(const std::string& name) {
  return ends_with(name, "_bad_arg") ? name.substr(0, name.size() - 8) : name;
}

class Translator {
 public:
  explicit Translator(const RocmTest& test)
      : test_(test),
        where_(test.at("function")->where),
        function_(test.at("function")->text),
        entry_(map_node(where_)) {}

  NodePtr translate(const std::string& matrices_directory) {
    const bool blas = contains(rocblas_functions, without_bad_arg(function_));
    put("function", function_);
    if (const std::string name = field("name", "*")->text; name != "*") put("name", name);
    copy("category", "category", "nightly");
    translate_precision(field(blas ? "a_type" : "compute_type", "f32_r"));
    const bool timed = flag("timing", "0") || field("category", "")->text == "bench";
    put("timing", timed ? "true" : "false");
    if (!ends_with(function_, "_bad_arg")) {
      translate_modes(timed);
      if (blas) {
        translate_rocblas();
      } else {
        translate_rocsparse(timed, matrices_directory);
      }
    }
    return std::make_shared<Node>(std::move(entry_));
  }

 private:
  /// `otherwise` is upstream's default, for logs and decks that do not include the common file.
  NodePtr field(const char* key, const char* otherwise) const {
    const auto found = test_.find(key);
    return found != test_.end() ? found->second : scalar_node(otherwise, where_);
  }
  bool flag(const char* key, const char* otherwise) const { return read_flag(key, *field(key, otherwise)); }
  int64_t integer(const char* key, const char* otherwise) const {
    return read_integer(key, *field(key, otherwise));
  }
  bool is_nan(const char* key) const { return std::isnan(read_real(key, *field(key, "0"))); }
  void put(const char* key, const std::string& text) { entry_.set(key, scalar_node(text, where_)); }
  void copy(const char* ours, const char* theirs, const char* otherwise) {
    entry_.set(ours, field(theirs, otherwise));
  }

  /// Which of `names`, each after `prefix`, an enum field holds.
  size_t choice(const char* key, const std::string& prefix, Names names) const {
    for (std::string& name : names) name.insert(0, prefix);
    return read_choice(key, *field(key, names[0].c_str()), names);
  }

  void translate_precision(const NodePtr& type) {
    static const std::map<std::string, std::string> aliases{
        {"single", "s"}, {"double", "d"}, {"single complex", "c"}, {"double complex", "z"}};
    static const Names others{"half", "f16_r", "f16_c", "bf16_r", "bf16_c", "i8_r",
                              "u8_r", "i32_r", "u32_r", "f8_r",   "bf8_r"};
    if (const auto alias = aliases.find(type->text); alias != aliases.end()) {
      put("precision", alias->second);
    } else if (contains(others, type->text)) {
      put("skip", "there is no " + type->text + " version of " + function_);
    } else {
      entry_.set("precision", type);
    }
  }

  void translate_modes(bool timed) {
    put("check_status", "true");
    put("verify", flag("unit_check", "1") || flag("norm_check", "0") ? "true" : "false");
    copy("norm_check", "norm_check", "0");
    if (flag("graph_test", "false")) put("launch", "graph");
    if (flag("HMM", "false")) put("memory", "managed");
    if (flag("repeatability_check", "false")) put("repeat", "10");
    copy("guard", "pad", "4096");
    if (!timed) return;
    // Upstream reads the clock once, around all of its iterations. A few such samples also give a spread.
    put("iters", "5");
    if (integer("iters", "10") < 1) put("timing", "false");
    if (integer("iters", "10") >= 1) copy("calls_per_sample", "iters", "10");
    copy("cold_iters", "cold_iters", "2");
  }

  void translate_rocblas() {
    const NodePtr init = field("initialization", "rand_int");
    entry_.set("init", is_nan("alpha") ? scalar_node("nan", where_) : init);
    if (contains({"denorm", "denorm2", "rand_int_zero_one", "zero"}, init->text)) {
      put("init", "random");  // Random bits include denormals, and unlike zeros they expose a wrong index.
    }
    if (const std::string api = field("api", "C")->text; api != "C") put("note", "api=" + api);
    if (function_.rfind("set_get", 0) == 0) {
      copy("ldd", "ldd", "0");
      put("host_memory", ends_with(function_, "_async") ? "pinned" : "pageable");
    }
    if (function_.rfind("set_get_matrix", 0) == 0) {
      copy("rows", "M", "128");
      copy("cols", "N", "128");
      copy("lda", "lda", "0");
      copy("ldb", "ldb", "0");
      return;
    }
    copy("n", "N", "128");
    copy("incx", "incx", "0");
    copy("incy", "incy", "0");
    if (ends_with(function_, "_batched")) copy("batch_count", "batch_count", "1");
    if (function_ == "swap_strided_batched") {
      // Logs spell the strides without the underscore.
      copy("stride_x", test_.count("stridex") != 0 ? "stridex" : "stride_x", "0");
      copy("stride_y", test_.count("stridey") != 0 ? "stridey" : "stride_y", "0");
    }
  }

  void translate_rocsparse(bool timed, const std::string& matrices_directory) {
    if (function_ != "identity")
      put("base", std::to_string(choice("baseA", "rocsparse_index_base_", {"zero", "one"})));
    if (function_ == "identity" || function_ == "inverse_permutation") {
      // Upstream's nearly sorted p lets a plain copy pass, so it is kept only where times must compare.
      if (function_ != "identity") put("pattern", timed ? "near_identity" : "random");
      return copy("n", "N", "-1");
    }
    put("init", timed ? "random" : "rand_int");
    translate_matrix(matrices_directory);
    translate_partition();
    if (choice("matrix_type", "rocsparse_matrix_type_",
               {"general", "symmetric", "hermitian", "triangular"}) != 0 ||
        choice("storage", "rocsparse_storage_mode_", {"sorted", "unsorted"}) != 0) {
      put("skip", "HYB takes only general, sorted matrices");
    }
    if (function_ != "hybmv") return;
    put("trans",
        std::string(
            1,
            "NTC"[choice("transA", "rocsparse_operation_", {"none", "transpose", "conjugate_transpose"})]));
    copy("tolm", "tolm", "1");
    translate_scalar("alpha", "alphai", "1");
    translate_scalar("beta", "betai", "0");
  }

  void translate_scalar(const char* key, const char* imaginary, const char* otherwise) {
    if (is_nan(key) || is_nan(imaginary)) return put(key, "0");
    Node parts = map_node(where_);
    parts.set("re", field(key, otherwise));
    parts.set("im", field(imaginary, "0"));
    entry_.set(key, std::make_shared<Node>(std::move(parts)));
  }

  void translate_partition() {
    const Names names{"auto", "user", "max"};
    const std::string& partition = names[choice("part", "rocsparse_hyb_partition_", names)];
    put("partition", partition);
    const int64_t algo = integer("algo", "0");
    if (partition != "user") {
      if (algo != 0) put("note", fmt::format("algo={}", algo));
    } else if (algo == -33) {
      put("ell_factor", "1");
    } else {
      copy(function_ == "csr2hyb" ? "ell_width" : "ell_factor", "algo", "0");
    }
  }

  void translate_matrix(const std::string& directory) {
    const Names sources{"random",   "laplace_2d",      "laplace_3d", "tridiagonal", "pentadiagonal",   "zero",
                        "file_mtx", "file_rocalution", "file_smtx",  "file_bsmtx",  "file_rocsparseio"};
    const std::string& source = sources[choice("matrix", "rocsparse_matrix_", sources)];
    Node matrix = map_node(where_);
    if (source.rfind("file_", 0) == 0) {
      const std::string extension = source == "file_rocalution" ? ".csr" : "." + source.substr(5);
      const std::string stem = read_text("filename", *field("filename", "*"));
      const std::filesystem::path path =
          std::filesystem::path(directory) / (ends_with(stem, extension) ? stem : stem + extension);
      std::error_code ignored;
      matrix.set("file", scalar_node(path, where_));
      if (!std::filesystem::exists(path, ignored))
        put("skip", "the matrix file " + path.string() + " is missing; see --matrices-dir");
    } else {
      matrix.set("kind", scalar_node(source, where_));
      const auto take = [&](const char* ours, const char* theirs, const char* otherwise) {
        if (matrix_takes(matrix, ours)) matrix.set(ours, field(theirs, otherwise));
      };
      take("rows", "M", "-1");
      take("cols", "N", "-1");
      for (const char* key : {"dimx", "dimy", "dimz", "u"}) take(key, key, "1");
      take("ll", "ll", "-2");
      take("l", "l", "-1");
      take("uu", "uu", "2");
    }
    entry_.set("matrix", std::make_shared<Node>(std::move(matrix)));
  }

  const RocmTest& test_;
  Location where_;
  std::string function_;
  Node entry_;
};

}  // namespace

bool is_our_rocm_function(const std::string& name) {
  return contains(rocblas_functions, without_bad_arg(name)) ||
         contains(rocsparse_functions, without_bad_arg(name));
}

NodePtr translate_rocm(const RocmTest& test, const std::string& matrices_directory) {
  return Translator(test).translate(matrices_directory);
}

}  // namespace minimove::driver
