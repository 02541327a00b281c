#pragma once

#include "common/model/function.hpp"

namespace minimove::driver {

enum class Trans { n, t, c };
/// As Kokkos names them: several vectors lie row by row, or one after another.
enum class VectorLayout { right, left };
enum class HybPartition { automatic, user, max };
const std::string& name_of(HybPartition partition);

/// A matrix, and how it is split into its ELL and COO parts.
struct HybSpec {
  MatrixSpec matrix;
  HybPartition partition = HybPartition::automatic;
  int64_t ell_width = unset, base = 0;
  std::optional<double> ell_factor;
};

/// What the product and the conversions share.
struct MatrixParameters : Parameters, HybSpec {
  Keys keys() override;
  void complete(Case& c) override;
  void check_files(const Case& c) override;
  SizeKnob size_knob() override;
  /// nnz is an estimate.
  MatrixShape expected_shape(const Case& c) const override;
  bool could_have(const Case& c, const MatrixShape& shape) const override;
  const char* shape_name() const override { return "matrix"; }

  /// Whether a status check gave the matrix a negative size.
  bool has_negative_size(const Case& c) const;

  MatrixShape file_shape;  ///< Once the file has been checked.
};

struct ConversionParameters : MatrixParameters {
  enum class Direction { to_hyb, to_csr };
  explicit ConversionParameters(Direction which) : direction(which) {}

  Work work(const Case& c, const MatrixShape& shape) const override;

  Direction direction;
};

/// y = alpha * op(A) * x + beta * y.
struct ProductParameters : MatrixParameters {
  Keys keys() override;
  void complete(Case& c) override;
  void check_files(const Case& c) override;
  Work work(const Case& c, const MatrixShape& shape) const override;

  int64_t x_length(const MatrixShape& shape) const { return trans == Trans::n ? shape.cols : shape.rows; }
  int64_t y_length(const MatrixShape& shape) const { return trans == Trans::n ? shape.rows : shape.cols; }

  /// Where element i of vector v lies, in an x or y whose vectors have `length` elements.
  int64_t place(int64_t i, int64_t v, int64_t length) const {
    return layout == VectorLayout::right ? i * vectors + v : v * length + i;
  }

  /// The bytes of x and y that any product moves.
  double vector_bytes(Precision precision, const MatrixShape& shape) const;

  Trans trans = Trans::n;
  std::complex<double> alpha = 1, beta = 0;
  int64_t vectors = 1;
  VectorLayout layout = VectorLayout::right;
  std::string x, y, save;
  double tolm = 0;
};

/// Why the library must refuse an ELL width for a matrix; empty if it must not.
std::string width_refusal(const MatrixShape& shape, int64_t width);

/// The bytes of CSR with 32-bit indices.
inline double csr_bytes(const MatrixShape& shape, Precision precision) {
  return static_cast<double>(shape.nnz) * (4 + size_of(precision)) + 4 * static_cast<double>(shape.rows + 1);
}

}  // namespace minimove::driver
