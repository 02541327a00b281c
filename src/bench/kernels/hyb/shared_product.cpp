#include "bench/kernels/hyb/shared_product.hpp"

#include <cstring>

#include "bench/device/team.hpp"
#include "common/matrix/matrix_market.hpp"

namespace minimove::driver {
namespace {

/// The rank's rows are those of op(A).
ProductParameters untransposed(ProductParameters own) {
  own.trans = Trans::n;
  return own;
}

}  // namespace

SharedProductProblem::SharedProductProblem(const Case& c, const ProductParameters& own,
                                           std::shared_ptr<const HostMatrix> host, Operands operands)
    : ProductProblem(c, untransposed(own), std::move(host), operands), team_(*c.team), part_(*host_->share) {
  share = {team_.size(),
           part_.first_row,
           shape.rows,
           shape.nnz,
           static_cast<int64_t>(part_.halo.size()),
           static_cast<int64_t>(part_.sources.size())};
  shape = part_.whole;
}

Output SharedProductProblem::halo() const {
  const int64_t own_bytes = part_.own_cols * size_of(case_.precision);
  return x_.output().part(own_bytes, x_.bytes() - own_bytes);
}

void SharedProductProblem::reset() {
  ProductProblem::reset();
  if (!poisons_halo_) return;
  const auto count = static_cast<int64_t>(part_.halo.size());
  upload(halo(), materialise(numbers(case_.precision, Init::nan, case_.seed, Stream::middle, 0), count,
                             size_of(case_.precision))
                     .data());
}

Fault SharedProductProblem::check_halo() const {
  const int64_t size = size_of(case_.precision);
  const Bytes found = download(halo());
  const std::byte* expected = first_x_.data() + part_.own_cols * size;
  for (const auto& [rank, first, count] : part_.sources) {
    for (int64_t i = first; i < first + count; ++i) {
      if (std::memcmp(found.data() + i * size, expected + i * size, size) == 0) continue;
      return fmt::format("the halo's x[{}], from {}: expected {}, found {}", part_.halo[i],
                         team_.rank_text(rank),
                         value_text(case_.precision, element(case_.precision, expected, i)),
                         value_text(case_.precision, element(case_.precision, found.data(), i)));
    }
  }
  return std::nullopt;
}

Fault SharedProductProblem::check() {
  const Fault fault = check_halo();
  return fault ? fault : ProductProblem::check();
}

void SharedProductProblem::save() {
  if (own_.save.empty()) return;
  const Bytes own = y_.download();
  std::string whole;
  for (const auto& letter :
       team_.deal({{0, std::string(reinterpret_cast<const char*>(own.data()), own.size())}}))
    whole += letter.second;
  if (team_.rank == 0)
    write_matrix_market(case_.path(own_.save), case_.precision,
                        reinterpret_cast<const std::byte*>(whole.data()), part_.y_length);
}

}  // namespace minimove::driver
