/// @file
/// Compares one operator or matrix with another.
#pragma once

#include <quadrille/sparse/detail/host_operator.h>

#include <iosfwd>
#include <string>

namespace quadrille {

/// The result of compare(), from applying A and B to two pseudo-random vectors x and y. It is identical on
/// all ranks. If A or B has constrained DoFs, x and y are zero on them, because libraries differ in the
/// diagonal entries of constrained rows.
/// @ingroup sparse
struct Comparison {
  /// |Ax - Bx| / |Bx|, in the Euclidean norm.
  double relative_difference = 0;

  /// |y·Ax - x·Ay| / (|Ax| + |Ay|), which estimates |A - Aᵀ| / 2|A| in the Frobenius norm. It is 1 if the row
  /// and column partitions of A differ.
  double asymmetry_a = 0;
  /// The asymmetry of B, defined as #asymmetry_a is.
  double asymmetry_b = 0;
  /// The row in which Ax and Bx differ most, or -1 if there are no rows.
  GlobalIndex worst_row = -1;
  /// The entry of Ax in #worst_row.
  std::complex<double> worst_a;
  /// The entry of Bx in #worst_row.
  std::complex<double> worst_b;
  /// The cell and the position of #worst_row if A or B is defined on a mesh; otherwise empty.
  std::string worst_location;
};

/// Prints a comparison as one line.
/// @param out The stream.
/// @param comparison The result of compare().
/// @return `out`.
/// @ingroup sparse
std::ostream &operator<<(std::ostream &out, const Comparison &comparison);

namespace detail {
Comparison compare(const HostOperator &a, const HostOperator &b);
} // namespace detail

/// Compares two operators by their products with pseudo-random vectors. Collective.
/// @tparam A,B Quadrille's operators or matrices, of any precision. With quadrille/dealii/sparse_matrix.h,
///   also deal.II's matrices and operators on its distributed vectors.
/// @param a The operator to check.
/// @param b The reference.
/// @return The difference, the asymmetries and the row of the largest difference.
/// @throws Error if the shapes or the row or column partitions differ.
/// @ingroup sparse
template <typename A, typename B>
Comparison compare(const A &a, const B &b) {
  const detail::HostOperator first = detail::HostOperatorFactory<A>::create(a);
  const detail::HostOperator second = detail::HostOperatorFactory<B>::create(b);
  return detail::compare(first, second);
}

} // namespace quadrille
