// inverse_permutation and identity.
#include "minimove/permutation/permutation.hpp"

#include "driver/kernels/input_files.hpp"
#include "driver/kernels/library.hpp"
#include "driver/kernels/permutation/operands.hpp"
#include "driver/problem/matrix_market.hpp"
#include "driver/problem/permutations.hpp"
#include "driver/reference/moves.hpp"

namespace minimove::driver {
namespace {

bool inverts(const Case& c) { return c.function->name.rfind("inverse", 0) == 0; }

int64_t length_of(const Case& c, const MatrixShape& shape) { return c.p.empty() ? c.n : shape.rows; }

template <class I>
class InversionProblem : public Problem {
 public:
  explicit InversionProblem(const Case& c)
      : case_(c),
        n_(length_of(c, c.file_shape)),
        first_p_(first_contents()),
        p_(c, "p", device_space(c), c.precision, n_, copied(first_p_.data(), sizeof(I))),
        q_(c, "q", device_space(c), c.precision, n_, random_bits(sizeof(I), c.seed, Stream::y)) {
    shape = c.file_shape;
  }

  Candidates candidates(Contender variant) override {
    const auto base = static_cast<int>(case_.base);
    if (is_peer(variant))
      return Peers<InversionOperands>::all().candidates(variant,
                                                        {case_.precision, n_, p_.data(), q_.data(), base});
    const PermutationWorkspace workspace(n_, library_variant(variant));
    Implementation ours{
        "",
        [this, base, workspace](const Queue& queue) {
          inverse_permutation(queue, n_, view_of<const I>(p_), view_of<I>(q_), base, workspace);
        },
        [this, workspace] {
          return static_cast<double>(workspace.moved_bytes(device::queue().exec(), n_, sizeof(I)));
        }};
    ours.recordable = true;
    return only(ours);
  }

  void reset() override {
    p_.reset();
    q_.reset();
  }

  Fault check() override {
    if (expected_.empty()) {
      expected_.resize(n_);
      run_reference([&] {
        reference::invert(n_, reinterpret_cast<const I*>(first_p_.data()), expected_.data(), case_.base);
      });
    }
    const Fault fault = q_.check(reinterpret_cast<const std::byte*>(expected_.data()));
    return fault ? fault : p_.check();
  }

  std::vector<Output> outputs() override { return {q_.output()}; }
  void save() override {
    write_matrix_market(case_.path(case_.save), case_.precision, q_.download().data(), n_);
  }

 private:
  Bytes first_contents() const {
    if (case_.p.empty())
      return materialise(permutation(case_.pattern, case_.precision, n_, case_.base, case_.seed), n_,
                         sizeof(I));
    return materialise(converted(case_.precision, read_permutation_file(case_, n_)), n_, sizeof(I));
  }

  Case case_;
  int64_t n_;
  Bytes first_p_;
  Array p_, q_;
  Buffer<I> expected_;
};

template <class I>
class IdentityProblem : public Problem {
 public:
  explicit IdentityProblem(const Case& c)
      : p_(c, "p", device_space(c), c.precision, c.n, random_bits(sizeof(I), c.seed, Stream::y)) {}

  Candidates candidates(Contender contender) override {
    Implementation ours{"", [this, variant = library_variant(contender)](const Queue& queue) {
                          identity_permutation(queue, p_.count(), view_of<I>(p_), variant);
                        }};
    ours.recordable = true;
    return only(ours);
  }

  void reset() override { p_.reset(); }

  Fault check() override {
    Buffer<I> expected(p_.count());
    run_reference([&] {
      for (int64_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<I>(i);
    });
    return p_.check(reinterpret_cast<const std::byte*>(expected.data()));
  }

  std::vector<Output> outputs() override { return {p_.output()}; }

 private:
  Array p_;
};

/// With `spoil_all` false, only the case's own negative size is tried.
template <class I>
std::vector<Probe> permutation_probes(const Case& c, bool spoil_all) {
  const Vector<I> memory("minimove::driver::probe", 8);
  const Span<I> p(memory.data(), 4);
  const Span<I> q(memory.data() + 4, 4);
  std::vector<Probe> probes;
  const auto add = [&](const char* what, Status expected, int64_t n, const Span<I>& from, const Span<I>& to,
                       int base) {
    probes.push_back(
        {what, expected, [=, keep = memory, inverse = inverts(c)](const Queue& queue, Variant variant) {
           if (!inverse) return identity_permutation(queue, n, to, variant);
           inverse_permutation(queue, n, from, to, base, PermutationWorkspace(8, variant));
         }});
  };
  add("n < 0", Status::invalid_size, spoil_all ? -1 : c.n, p, q, 0);
  if (!spoil_all) return probes;
  add("a null output", Status::invalid_pointer, 4, p, {}, 0);
  add("short arrays", Status::invalid_size, 5, p, q, 0);
  add("n = 0 and null arrays", Status::success, 0, {}, {}, 0);
  if (!inverts(c)) return probes;
  add("null p", Status::invalid_pointer, 4, {}, q, 0);
  add("base 2", Status::invalid_value, 4, p, q, 2);
  add("base 2 and n = 0", Status::invalid_value, 0, p, q, 2);
  add("p and q the same", Status::invalid_value, 4, p, p, 0);
  return probes;
}

std::unique_ptr<Problem> make_permutation(const Case& c) {
  return with_index_type(c.precision, [&](auto type) -> std::unique_ptr<Problem> {
    using I = decltype(type);
    const bool bad_arg = ends_with(c.function->name, "_bad_arg");
    if (bad_arg || length_of(c, c.file_shape) < 0) return status_problem(permutation_probes<I>(c, bad_arg));
    if (inverts(c)) return std::make_unique<InversionProblem<I>>(c);
    return std::make_unique<IdentityProblem<I>>(c);
  });
}

void complete_permutation(Case& c) {
  if (!c.p.empty() && c.sized_by_machine())
    throw KeyError("p", "'p' sets the size, so memory_share and cache_multiple cannot");
  if (c.p.empty()) require_n(c, c.check_status ? unset + 1 : 0);
  require_addressable("n", 8 * static_cast<double>(c.n));
  if (c.precision == Precision::i32 && c.n > int64_t{INT32_MAX} + 1 - c.base) {
    throw KeyError("n",
                   fmt::format("'n' is {}, which 32-bit indices do not reach; set 'precision: i64'", c.n));
  }
}

void check_permutation_files(Case& c) {
  if (!c.p.empty()) c.file_shape = {read_permutation_file(c, c.n).re.size(), 1};
}

Work permutation_work(const Case& c, const MatrixShape& shape) {
  const auto n = static_cast<double>(std::max<int64_t>(0, length_of(c, shape)));
  const double bytes = (inverts(c) ? 2 : 1) * n * size_of(c.precision);
  return {bytes, 0, bytes, bytes + (inverts(c) ? 10 * n : 0), bytes};
}

}  // namespace

void add_permutation_functions(Registry& registry) {
  registry.push_back({"inverse_permutation",
                      {"n", "pattern", "base", "p", "save", "memory_share", "cache_multiple"},
                      complete_permutation,
                      check_permutation_files,
                      permutation_work,
                      make_permutation,
                      Ceiling::device,
                      true});
  registry.push_back({"identity",
                      {"n", "memory_share", "cache_multiple"},
                      complete_permutation,
                      nullptr,
                      permutation_work,
                      make_permutation,
                      Ceiling::device,
                      true});
  for (const char* name : {"inverse_permutation", "identity"})
    registry.push_back(bad_arg_function(name, make_permutation, true));
}

}  // namespace minimove::driver
