// The checks of both products and of a plan, and the cases that need no matrix.
#include "minimove/core/reductions.hpp"
#include "minimove/hyb/csr.hpp"
#include "minimove/hyb/tiers.hpp"

namespace minimove {
namespace detail {
namespace {

void check_operation(const char* routine, Operation op) {
  if (op != Operation::none && op != Operation::transpose && op != Operation::conjugate_transpose) {
    throw InvalidValue(routine, "unknown operation ", static_cast<int>(op));
  }
}

void check_plan_method(const Method& method) {
  require_method("HybPlan", method);
  if (!method.tuned()) throw InvalidValue("HybPlan", "the baseline has no plan; pass hybmv the matrix");
}

template <class T>
void scale_y(const Queue& queue, int64_t n, const Product<T>& product) {
  for (int64_t v = 0; v < product.vectors; ++v)
    in_ranges(queue.exec(), "minimove::hybmv::scale", n,
              [&](const Range& rows) { scale_baseline(queue, rows, product.of_vector(v)); });
}

/// The vectors may be columns of one array, so where their spans meet, each pair is looked at.
template <class T>
void require_apart(int64_t rows, int64_t cols, const Product<T>& p) {
  const int64_t x_stride = stride_of(p.x), y_stride = stride_of(p.y), last = p.vectors - 1;
  if (!share_an_element(sizeof(T), {p.x.data(), (cols - 1) * x_stride + last * p.x_step + 1, 1},
                        {p.y.data(), (rows - 1) * y_stride + last * p.y_step + 1, 1}))
    return;
  for (int64_t i = 0; i <= last; ++i) {
    for (int64_t j = 0; j <= last; ++j)
      require_disjoint("hybmv", "x and y", sizeof(T), {p.x.data() + i * p.x_step, cols, x_stride},
                       {p.y.data() + j * p.y_step, rows, y_stride});
  }
}

/// Checks a product with a rows x cols op(A), and returns whether it still has to read the matrix.
template <class T>
bool begin_product(const Queue& queue, int64_t rows, int64_t cols, bool empty, const Product<T>& product) {
  const char* routine = "hybmv";
  require_not_left_out(routine, queue);
  require_no_more(routine, "x", product.x.extent(0), cols);
  require_no_more(routine, "y", product.y.extent(0), rows);
  if (rows == 0 || product.vectors == 0) return false;
  if (!empty && product.alpha.is_null()) throw InvalidPointer(routine, "alpha is a null View");
  if (product.beta.is_null()) throw InvalidPointer(routine, "beta is a null View");
  if (!empty) {
    if (product.alpha.is_host_value(T(0)) && product.beta.is_host_value(T(1))) return false;
    require_storage(routine, "x", product.x, cols);
  }
  require_storage(routine, "y", product.y, rows);
  if (empty) {
    scale_y(queue, rows, product);
    return false;
  }
  require_apart(rows, cols, product);
  return true;
}

void require_made(const char* routine, const PlanFacts& facts) {
  if (!facts.made) throw InvalidValue(routine, "the plan is empty; give it one that was made from a matrix");
}

constexpr const char* updating = "update_values";

void check_update(const Queue& queue, const PlanFacts& facts, bool from_csr) {
  require_not_left_out(updating, queue);
  require_made(updating, facts);
  if (facts.values != Values::changing)
    throw InvalidValue(updating, "the plan was not made with Values::changing");
  if (facts.from_csr != from_csr) {
    throw InvalidValue(
        updating, "the plan was made from ",
        facts.from_csr ? "CSR arrays, so it takes a View of values" : "a HybMatrix, so it takes one");
  }
}

/// 30 well mixed bits of a slot's number, row and column.
struct SlotChecksum {
  HybPattern a;

  KOKKOS_INLINE_FUNCTION static uint64_t mixed(uint64_t bits) {
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    return bits;
  }

  KOKKOS_INLINE_FUNCTION int64_t operator()(int64_t slot) const {
    const int64_t e = slot - a.rows * a.width;
    const int64_t row = e < 0 ? 0 : int64_t{a.coo_row(e)} - a.base;
    const int64_t column = int64_t{e < 0 ? a.ell_col(slot) : a.coo_col(e)} - a.base;
    if (column < 0 || column >= a.cols) return 0;
    return static_cast<int64_t>(mixed(mixed(slot + 1) + (static_cast<uint64_t>(row) << 32) + column) >> 34);
  }
};

int64_t checksum_of(const Exec& exec, const HybPattern& a) {
  return reduce<Reduction::sum>(exec, "minimove::plan::check_pattern", a.rows * a.width + a.coo_nnz,
                                SlotChecksum{a});
}

}  // namespace

template <class T>
void multiply(const Queue& queue, Operation op, const HybMatrix<T>& a, const Product<T>& product) {
  check_operation("hybmv", op);
  check_hyb("hybmv", a);
  const bool transposed = op != Operation::none;
  const bool empty = a.cols == 0 || a.nnz == 0;
  const Region region("minimove::hybmv");
  if (!begin_product(queue, transposed ? a.cols : a.rows, transposed ? a.rows : a.cols, empty, product))
    return;
  queue.keep(a);
  if (transposed) scale_y(queue, a.cols, product);
  for (int64_t v = 0; v < product.vectors; ++v) {
    const Product<T> one = product.of_vector(v);
    in_ranges(queue.exec(), "minimove::hybmv::ell", a.rows,
              [&](const Range& rows) { ell_baseline(queue, rows, op, a, one); });
    in_ranges(queue.exec(), "minimove::hybmv::coo", a.coo_nnz,
              [&](const Range& entries) { coo_baseline(queue, entries, op, a, one); });
  }
}

}  // namespace detail

template <class T>
HybPlan<T>::HybPlan(const Exec& exec, Operation op, const HybMatrix<T>& a, Values values,
                    const Method& method) {
  detail::check_operation("HybPlan", op);
  detail::check_hyb("HybPlan", a);
  detail::check_plan_method(method);
  analyse(exec, op, a, values, method);
  if (values != Values::changing) return;
  pattern_ = {a.ell_col, a.coo_row, a.coo_col, detail::checksum_of(exec, detail::pattern_of(a))};
}

template <class T>
HybPlan<T>::HybPlan(const Exec& exec, Operation op, const detail::GivenCsr<T>& csr, Values values,
                    const Method& method) {
  detail::check_operation("HybPlan", op);
  detail::check_shape("HybPlan", csr.rows, csr.cols, csr.descriptor, csr.row_ptr);
  detail::check_plan_method(method);
  facts_.from_csr = true;
  analyse(exec, op, detail::borrow_as_coo("HybPlan", exec, csr), values, method);
}

template <class T>
void HybPlan<T>::analyse([[maybe_unused]] const Exec& exec, Operation op, const HybMatrix<T>& a,
                         Values values, [[maybe_unused]] const Method& method) {
  facts_.made = true;
  facts_.transposed = op != Operation::none;
  facts_.rows = facts_.transposed ? a.cols : a.rows;
  facts_.cols = facts_.transposed ? a.rows : a.cols;
  facts_.ell_width = a.ell_width;
  facts_.coo_nnz = a.coo_nnz;
  facts_.nnz = a.nnz;
  facts_.values = values;
  if (a.rows == 0 || a.cols == 0 || a.nnz == 0) return;
  if constexpr (has_tuned) {
    const detail::Region region("minimove::plan");
    detail::TunedPlan<T> plan = detail::analyse_tuned(exec, op, a, method, facts_);
    data_ = std::move(plan.data);
    scratch_ = std::move(plan.scratch);
  }
}

template <class T>
void HybPlan<T>::multiply(const Queue& queue, const detail::Product<T>& product) const {
  detail::require_made("hybmv", facts_);
  const detail::Region region("minimove::hybmv");
  if (!detail::begin_product(queue, facts_.rows, facts_.cols, data_ == nullptr, product)) return;
  queue.keep(data_);
  if constexpr (has_tuned) detail::multiply_vectors_tuned(queue, *data_, scratch_, product);
}

template <class T>
void HybPlan<T>::visit_parts([[maybe_unused]] const detail::PartVisitor& visit) const {
  if constexpr (has_tuned) {
    if (data_ != nullptr) detail::visit_parts_tuned(*data_, facts_.nnz, visit);
  }
}

template <class T>
void HybPlan<T>::update_from_csr(const Queue& queue, const Span<const T>& val) {
  detail::check_update(queue, facts_, true);
  detail::require_storage(detail::updating, "val", val, facts_.nnz);
  detail::require_no_more(detail::updating, "val", val.extent(0), facts_.nnz);
  update(queue, {}, val);
}

template <class T>
void HybPlan<T>::update_values(const Queue& queue, const HybMatrix<T>& a) {
  detail::check_update(queue, facts_, false);
  detail::check_hyb(detail::updating, a);
  const int64_t rows = facts_.transposed ? facts_.cols : facts_.rows;
  if (a.rows != rows || a.nnz != facts_.nnz || a.ell_width != facts_.ell_width ||
      a.coo_nnz != facts_.coo_nnz) {
    throw InvalidSize(detail::updating, "the rows, entries, ELL width and COO entries are ", a.rows, ", ",
                      a.nnz, ", ", a.ell_width, " and ", a.coo_nnz, ", but the plan's are ", rows, ", ",
                      facts_.nnz, ", ", facts_.ell_width, " and ", facts_.coo_nnz);
  }
  if (a.ell_col.data() != pattern_.ell_col.data() || a.coo_row.data() != pattern_.coo_row.data() ||
      a.coo_col.data() != pattern_.coo_col.data()) {
    const Exec& exec = queue.recording() != nullptr ? queue.recording()->replay_on : queue.exec();
    if (detail::checksum_of(exec, detail::pattern_of(a)) != pattern_.checksum)
      throw InvalidValue(detail::updating, "the matrix has another pattern than the plan; make a new plan");
    pattern_ = {a.ell_col, a.coo_row, a.coo_col, pattern_.checksum};
  }
  queue.keep(a);
  update(queue, Span<const T>(a.ell_val.data(), a.ell_nnz()), a.coo_val);
}

template <class T>
void HybPlan<T>::update(const Queue& queue, [[maybe_unused]] const Span<const T>& ell_val,
                        [[maybe_unused]] const Span<const T>& coo_val) {
  if (data_ == nullptr) return;
  const detail::Region region("minimove::update_values");
  queue.keep(data_);
  if constexpr (has_tuned) detail::update_tuned(queue, *data_, ell_val, coo_val);
}

#define MINIMOVE_INSTANTIATE(T) \
  template class HybPlan<T>;    \
  template void detail::multiply(const Queue&, Operation, const HybMatrix<T>&, const detail::Product<T>&);
MINIMOVE_FOR_EACH_SCALAR(MINIMOVE_INSTANTIATE)
#undef MINIMOVE_INSTANTIATE

}  // namespace minimove
