// inverse_permutation and identity.
#include "minimove/permutation/permutation.hpp"

#include "bench/kernels/library.hpp"
#include "bench/kernels/peers.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/problem/values.hpp"
#include "bench/reference/moves.hpp"
#include "common/functions/permutation.hpp"

namespace minimove::driver {
namespace {

using Task = PermutationParameters::Task;

template <class I>
class InversionProblem : public Problem {
 public:
  InversionProblem(const Case& c, const PermutationParameters& own)
      : case_(c),
        own_(own),
        n_(own.length(own.file_shape)),
        first_p_(first_contents()),
        p_(c, "p", device_space(c), c.precision, n_, copied(first_p_.data(), sizeof(I))),
        q_(c, "q", device_space(c), c.precision, n_, random_bits(sizeof(I), c.seed, Stream::y)) {
    shape = own.file_shape;
  }

  Candidates candidates(Contender variant) override {
    const auto base = static_cast<int>(own_.base);
    if (is_peer(variant))
      return Peers<InversionOperands>::all().candidates(variant,
                                                        {case_.precision, n_, p_.data(), q_.data(), base});
    const PermutationWorkspace workspace(n_, library_method(variant));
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
        reference::invert(n_, reinterpret_cast<const I*>(first_p_.data()), expected_.data(), own_.base);
      });
    }
    const Fault fault = q_.check(reinterpret_cast<const std::byte*>(expected_.data()));
    return fault ? fault : p_.check();
  }

  std::vector<Output> outputs() override { return {q_.output()}; }
  void save() override {
    if (own_.save.empty()) return;
    write_matrix_market(case_.path(own_.save), case_.precision, q_.download().data(), n_);
  }

 private:
  Bytes first_contents() const {
    if (own_.file.empty())
      return materialise(permutation(own_.pattern, case_.precision, n_, own_.base, case_.seed), n_,
                         sizeof(I));
    return materialise(converted(case_.precision, own_.read_file(case_, n_)), n_, sizeof(I));
  }

  Case case_;
  PermutationParameters own_;
  int64_t n_;
  Bytes first_p_;
  Array p_, q_;
  Buffer<I> expected_;
};

template <class I>
class IdentityProblem : public Problem {
 public:
  IdentityProblem(const Case& c, int64_t n)
      : p_(c, "p", device_space(c), c.precision, n, random_bits(sizeof(I), c.seed, Stream::y)) {}

  Candidates candidates(Contender contender) override {
    Implementation ours{"", [this, variant = library_method(contender)](const Queue& queue) {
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

/// A size of the case's own, which is negative, is tried alone.
template <class I>
std::vector<Probe> permutation_probes(Task task, std::optional<int64_t> own_size) {
  const Vector<I> memory("minimove::driver::probe", 8);
  const Span<I> p(memory.data(), 4);
  const Span<I> q(memory.data() + 4, 4);
  std::vector<Probe> probes;
  const auto add = [&](const char* what, Status expected, int64_t n, const Span<I>& from, const Span<I>& to,
                       int base) {
    probes.push_back({what, expected, [=, keep = memory](const Queue& queue, Variant variant) {
                        if (task == Task::make_identity) return identity_permutation(queue, n, to, variant);
                        inverse_permutation(queue, n, from, to, base, PermutationWorkspace(8, variant));
                      }});
  };
  add("n < 0", Status::invalid_size, own_size.value_or(-1), p, q, 0);
  if (own_size) return probes;
  add("a null output", Status::invalid_pointer, 4, p, {}, 0);
  add("short arrays", Status::invalid_size, 5, p, q, 0);
  add("n = 0 and null arrays", Status::success, 0, {}, {}, 0);
  if (task == Task::make_identity) return probes;
  add("null p", Status::invalid_pointer, 4, {}, q, 0);
  add("base 2", Status::invalid_value, 4, p, q, 2);
  add("base 2 and n = 0", Status::invalid_value, 0, p, q, 2);
  add("p and q the same", Status::invalid_value, 4, p, p, 0);
  return probes;
}

}  // namespace

std::unique_ptr<Problem> make_permutation(const Case& c) {
  return with_index_type(c.precision, [&](auto type) -> std::unique_ptr<Problem> {
    using I = decltype(type);
    if (const auto* bad = c.own.as_if<BadArgParameters>())
      return status_problem(permutation_probes<I>(bad->of.as<PermutationParameters>().task, {}));
    const auto& p = c.own.as<PermutationParameters>();
    if (p.length(p.file_shape) < 0) return status_problem(permutation_probes<I>(p.task, p.n));
    if (p.task == Task::invert) return std::make_unique<InversionProblem<I>>(c, p);
    return std::make_unique<IdentityProblem<I>>(c, p.n);
  });
}

}  // namespace minimove::driver
