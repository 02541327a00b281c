// What the products and conversions ask of each tier.
#pragma once

#include "minimove/core/launch.hpp"
#include "minimove/hyb/hybmv.hpp"
#include "minimove/hyb/writers.hpp"

namespace minimove::detail {

template <class T>
void scale_baseline(const Queue& queue, const Range& rows, const Product<T>& product);
template <class T>
void ell_baseline(const Queue& queue, const Range& rows, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product);
template <class T>
void coo_baseline(const Queue& queue, const Range& entries, Operation op, const HybMatrix<T>& a,
                  const Product<T>& product);

template <class T>
struct TunedPlan {
  std::shared_ptr<const PlanData<T>> data;
  Scratch scratch;
};

/// For a matrix that has entries. Sets the sizes and the panels of `facts`.
template <class T>
TunedPlan<T> analyse_tuned(const Exec& exec, Operation op, const HybMatrix<T>& a, const Method& method,
                           PlanFacts& facts);
template <class T>
void multiply_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                    const Product<T>& product);
/// What a product reads of its plan, and moves through a copy of x.
template <class T>
int64_t bytes_moved_tuned(const PlanData<T>& plan, int64_t plan_bytes, const Product<T>& product);
/// Any number of vectors.
template <class T>
void multiply_vectors_tuned(const Queue& queue, const PlanData<T>& plan, const Scratch& scratch,
                            const Product<T>& product);
template <class T>
void visit_parts_tuned(const PlanData<T>& plan, int64_t nnz, const PartVisitor& visit);
template <class T>
void update_tuned(const Queue& queue, const PlanData<T>& plan, const Span<const T>& ell_val,
                  const Span<const T>& coo_val);

template <class T>
void write_hyb_tuned(const Exec& exec, const HybWriter<T>& writer, int64_t coo_nnz);
template <class T>
void write_csr_tuned(const Exec& exec, const CsrWriter<T>& writer);

}  // namespace minimove::detail
