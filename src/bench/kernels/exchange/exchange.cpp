// exchange: two ranks trade device vectors.
#include "common/functions/exchange.hpp"
#include "bench/kernels/exchange/routes.hpp"
#include "bench/kernels/problems.hpp"
#include "bench/reference/moves.hpp"

namespace minimove::driver {
namespace {

class ExchangeProblem : public Problem {
 public:
  ExchangeProblem(const Case& c, const ExchangeParameters& p)
      : case_(c),
        p_(p),
        x_(c, "x", device_space(c), c.precision, p.extent(p.incx), data_of(c.team->rank, Stream::x)),
        y_(c, "y", device_space(c), c.precision, p.extent(p.incy), data_of(c.team->rank, Stream::y)) {}

  Candidates candidates(Contender variant) override {
    if (is_peer(variant)) throw Skip(fmt::format("there is no {} peer for an exchange", name_of(variant)));
    const ExchangeOperands operands{*case_.team, partner, case_.precision, p_.n, x_, y_, p_.incx, p_.incy};
    return only(variant == Contender::baseline
                    ? baseline_exchange(operands)
                    : tuned_exchange(operands, variant, case_.team->goes_direct(case_.route)));
  }

  void reset() override {
    x_.reset();
    y_.reset();
  }

  /// The partner's x is made again here, so the check owes nothing to the link.
  Fault check() override {
    const int64_t size = size_of(case_.precision);
    const Bytes theirs = materialise(data_of(partner, Stream::x), x_.count(), size);
    Bytes expected = y_.initial();
    run_reference(
        [&] { reference::copy_matrix(1, p_.n, size, theirs.data(), p_.incx, expected.data(), p_.incy); });
    const Fault fault = y_.check(expected.data());
    return fault ? fault : x_.check();
  }

  std::vector<Output> outputs() override { return {y_.output()}; }

 private:
  /// Each rank's differs, so that a message from the wrong one is caught.
  Fill data_of(size_t rank, Stream stream) const {
    Case own = case_;
    own.seed = static_cast<int64_t>(mix(static_cast<uint64_t>(case_.seed)) + rank);
    return moved_data(own, size_of(case_.precision), stream, p_.n + static_cast<int64_t>(rank));
  }

  Case case_;
  ExchangeParameters p_;
  Array x_, y_;
};

}  // namespace

std::unique_ptr<Problem> make_exchange(const Case& c) {
  const auto& p = c.own.as<ExchangeParameters>();
  if (c.team == nullptr || c.team->size() < 2)
    throw Skip("an exchange needs two ranks or more; start them with mpirun or srun");
  if (Pairing(p.which, c.team->hosts).rounds() == 0) throw Skip("no host has two ranks");
  return std::make_unique<ExchangeProblem>(c, p);
}

}  // namespace minimove::driver
