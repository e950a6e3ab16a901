/// @file
/// The Jacobi preconditioner: the inverse of the diagonal of an operator or matrix.
#pragma once

#include <quadrille/matrix_free/execution/operator_tracker.h>
#include <quadrille/matrix_free/operator.h>
#include <quadrille/sparse/matrix.h>

namespace quadrille {

/// Copies the diagonal of a matrix into a vector. Collective.
/// @tparam Number `float` or `double`.
/// @param matrix A square matrix.
/// @return The diagonal, with 0 where the sparsity pattern has no entry.
/// @throws Error if the row and column partitions of `matrix` differ.
/// @ingroup solvers
template <typename Number>
Vector<Number> extract_diagonal(const SparseMatrix<Number> &matrix);

/// Multiplies by the inverse of a diagonal. FusedCG fuses it into its own passes over the vectors.
///
/// `vmult` and `Tvmult` also take deal.II's vectors.
/// @tparam Number `float` or `double`.
/// @ingroup solvers
template <typename Number = double>
class Jacobi : public ForeignVectorSupport<Jacobi<Number>, Number> {
  using Base = ForeignVectorSupport<Jacobi, Number>;

public:
  using Base::Tvmult, Base::vmult;

  /// Inverts a diagonal. Collective.
  /// @param diagonal The diagonal entries.
  /// @throws Error if an entry is zero or not finite. The message names the row.
  explicit Jacobi(Vector<Number> diagonal);

  /// Inverts the diagonal of an operator. The first use after a change of the operator's coefficients or
  /// geometry recomputes it. Collective.
  /// @param A The operator. This object may outlive it.
  /// @throws Error if `A` has no diagonal, or an entry is zero or not finite.
  explicit Jacobi(const Operator<Number> &A) : Jacobi(A.diagonal()) { tracker_.emplace(A.get_descriptor()); }

  /// Inverts a copy of the present diagonal of a matrix. Collective.
  /// @param A The matrix.
  /// @throws Error if the row and column partitions of `A` differ, or a diagonal entry is zero or not finite.
  explicit Jacobi(const SparseMatrix<Number> &A) : Jacobi(extract_diagonal(A)) {}

  /// Computes dst = D⁻¹ src. Collective.
  /// @param[out] dst The result.
  /// @param src The input.
  /// @throws Error if a vector does not have the size of the diagonal, or as get_inverse_diagonal() does.
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const {
    dst.product(get_inverse_diagonal(), src);
  }
  /// @copydoc vmult
  void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const { vmult(dst, src); }

  /// Returns the partition of the vectors.
  /// @return The layout of the diagonal.
  const std::shared_ptr<const Layout> &layout() const { return inverse_.layout(); }

  /// Returns the inverse diagonal, and first recomputes it if it is stale. Collective.
  /// @return The entries of D⁻¹.
  /// @throws Error if the operator's space has been reinitialized, or a recomputed entry has no inverse.
  const Vector<Number> &get_inverse_diagonal() const & {
    refresh();
    return inverse_;
  }
  /// Moves the inverse diagonal out of a temporary, and first recomputes it if it is stale. Collective.
  /// @return The entries of D⁻¹.
  /// @throws Error if the operator's space has been reinitialized, or a recomputed entry has no inverse.
  Vector<Number> get_inverse_diagonal() && {
    refresh();
    return std::move(inverse_);
  }

private:
  void refresh() const;

  mutable Vector<Number> inverse_;
  mutable std::optional<detail::OperatorTracker> tracker_;
};

} // namespace quadrille
