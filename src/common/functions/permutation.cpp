#include "common/functions/permutation.hpp"

#include "common/functions/input_files.hpp"

namespace minimove::driver {

std::optional<BadEntry> first_bad_entry(int64_t n, const double* p, int64_t base) {
  std::vector<bool> seen(n);
  for (int64_t i = 0; i < n; ++i) {
    if (p[i] != std::floor(p[i]) || std::abs(p[i]) > 1e18) return BadEntry{i, "is not a whole number"};
    const auto value = static_cast<int64_t>(p[i]);
    if (value < base || value >= n + base) {
      return BadEntry{i, "is " + std::to_string(value) + ", outside " + std::to_string(base) + " to " +
                             std::to_string(n - 1 + base)};
    }
    if (seen[value - base]) return BadEntry{i, "repeats the value " + std::to_string(value)};
    seen[value - base] = true;
  }
  return std::nullopt;
}

Keys PermutationParameters::keys() {
  static const Names patterns{"random", "near_identity", "identity",   "reverse",
                              "rotate", "block",         "bit_reverse"};
  if (task == Task::make_identity) return {{"n", slot::Count{&n}}};
  return {{"n", slot::Count{&n}},
          {"pattern", slot::Choice(&pattern, patterns), Shown::bare},
          {"base", slot::Count{&base, 0, 1}},
          {"p", slot::File{&file}},
          {"save", slot::File{&save, slot::File::Use::written}}};
}

void PermutationParameters::complete(Case& c) {
  if (!file.empty() && c.sized_by_machine())
    throw KeyError("p", "'p' sets the size, so memory_share and cache_multiple cannot");
  if (file.empty()) require_n(c, n, c.check_status ? unset + 1 : 0);
  require_addressable("n", 8 * static_cast<double>(n));
  if (c.precision == Precision::i32 && n > int64_t{INT32_MAX} + 1 - base)
    throw KeyError("n", fmt::format("'n' is {}, which 32-bit indices do not reach; set 'precision: i64'", n));
}

void PermutationParameters::check_files(const Case& c) {
  if (!file.empty()) file_shape = {read_file(c, n).re.size(), 1};
}

Numbers PermutationParameters::read_file(const Case& c, int64_t count) const {
  Numbers p = read_vector_file(c, "p", file, count);
  const auto bad = first_bad_entry(p.re.size(), p.re.data(), base);
  if (!bad) return p;
  const bool other_base = !first_bad_entry(p.re.size(), p.re.data(), 1 - base);
  throw KeyError("p",
                 fmt::format("{}: not a permutation: p[{}] {}{}",
                             locate_vector_element(c.path(file), bad->index).text(), bad->index, bad->cause,
                             other_base ? fmt::format("; it is one with 'base: {}'", 1 - base) : ""));
}

Work PermutationParameters::work(const Case& c, const MatrixShape& shape) const {
  const auto count = static_cast<double>(std::max<int64_t>(0, length(shape)));
  Work work;
  work.bytes = (task == Task::invert ? 2 : 1) * count * size_of(c.precision);
  work.least_bytes = work.working_set = work.host_bytes = work.bytes;
  work.variant_bytes = task == Task::invert ? 10 * count : 0;
  work.device_bytes = work.bytes + work.variant_bytes;
  return work;
}

}  // namespace minimove::driver
