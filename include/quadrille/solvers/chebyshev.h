/// @file
/// The Chebyshev iteration as a preconditioner and smoother.
#pragma once

#include <quadrille/solvers/detail/chebyshev_smoother.h>

namespace quadrille {

/// A Chebyshev polynomial in D⁻¹A, for a symmetric positive operator or matrix A with the diagonal D.
///
/// It estimates the largest eigenvalue λ of D⁻¹A, and damps the interval from 1.1 λ / range to 1.1 λ. The
/// first use after a change of coefficients, geometry or matrix values repeats the set-up, and throws in the
/// same cases as the constructor. `vmult` and `Tvmult` also take deal.II's vectors.
/// @tparam Number `float` or `double`.
/// @ingroup solvers
template <typename Number = double>
class Chebyshev : public ForeignVectorSupport<Chebyshev<Number>, Number> {
  using Base = ForeignVectorSupport<Chebyshev, Number>;

public:
  using Base::Tvmult, Base::vmult;

  /// Computes the diagonal of an operator and estimates its largest eigenvalue. Collective.
  /// @param A The operator. This object may outlive it.
  /// @param options The degree and range of the polynomial.
  /// @throws Error if `options` is invalid, a diagonal entry has no inverse, or the set-up shows that `A` is
  /// not linear, finite, symmetric and positive.
  explicit Chebyshev(const Operator<Number> &A, const ChebyshevOptions &options = {})
      : options_(options), tracker_(A.get_descriptor()), smoother_(make_smoother(A)) {}

  /// Extracts the diagonal of a matrix and estimates its largest eigenvalue. Collective.
  /// @param A The matrix. It must outlive this object.
  /// @param options The degree and range of the polynomial.
  /// @throws Error if `options` is invalid, a diagonal entry has no inverse, or the set-up shows that `A` is
  /// not square, finite, symmetric and positive.
  explicit Chebyshev(const SparseMatrix<Number> &A, const ChebyshevOptions &options = {})
      : options_(options), matrix_(&A), matrix_version_(A.get_version()), smoother_(make_smoother(A)) {}

  /// Iterates on A dst = src from a zero guess. Collective.
  /// @param[out] dst The result.
  /// @param src The right-hand side.
  /// @throws Error if a vector does not have the partition of layout(), the vectors share memory, or the
  /// operator's space has been reinitialized.
  void vmult(Vector<Number> &dst, const Vector<Number> &src) const {
    prepare("vmult", dst, src);
    smoother_.apply_with_zero_guess(dst, src);
    solve_constrained_rows(dst, src);
  }
  /// @copydoc vmult
  void Tvmult(Vector<Number> &dst, const Vector<Number> &src) const { vmult(dst, src); }

  /// Iterates on A x = b from the given x. Collective.
  /// @param[in,out] x The initial guess, and the result.
  /// @param b The right-hand side.
  /// @throws Error if a vector does not have the partition of layout(), the vectors share memory, or the
  /// operator's space has been reinitialized.
  void step(Vector<Number> &x, const Vector<Number> &b) const {
    prepare("step", x, b);
    smoother_.apply_with_initial_guess(x, b);
    if (tracker_)
      tracker_->get_descriptor().space->set_zero(x);
    solve_constrained_rows(x, b);
  }
  /// @copydoc step
  void Tstep(Vector<Number> &x, const Vector<Number> &b) const { step(x, b); }

  /// Returns the partition of the vectors.
  /// @return The layout of the operator or matrix.
  const std::shared_ptr<const Layout> &layout() const { return smoother_.layout(); }
  /// Returns the estimate of the last set-up.
  /// @return A lower bound of the largest eigenvalue of D⁻¹A.
  double get_largest_eigenvalue() const { return smoother_.get_largest_eigenvalue(); }

private:
  detail::ChebyshevSmoother<Number> make_smoother(const Operator<Number> &A) const {
    return {A, A.diagonal(), options_};
  }
  detail::ChebyshevSmoother<Number> make_smoother(const SparseMatrix<Number> &A) const {
    return {make_apply_function<Number>(A), Jacobi(A).get_inverse_diagonal(), options_};
  }

  /// Refreshes a stale smoother, and checks the vectors.
  void prepare(const char *action, const Vector<Number> &dst, const Vector<Number> &src) const {
    if (tracker_) {
      tracker_->refresh(action, [&](const detail::OperatorDescriptor &descriptor) {
        smoother_ = make_smoother(descriptor.make_operator<Number>());
      });
    } else if (matrix_version_ != matrix_->get_version()) {
      smoother_ = make_smoother(*matrix_);
      matrix_version_ = matrix_->get_version();
    }
    detail::require_distinct_vectors(action, *layout(), dst, src);
  }
  /// Adds b to x in the constrained rows, where an operator is the identity.
  void solve_constrained_rows(Vector<Number> &x, const Vector<Number> &b) const {
    if (tracker_)
      tracker_->get_descriptor().space->get_buffer().add_constrained(x.data(), b.data());
  }

  ChebyshevOptions options_;
  /// Either the tracker or the matrix is set.
  mutable std::optional<detail::OperatorTracker> tracker_;
  const SparseMatrix<Number> *matrix_ = nullptr;
  mutable std::uint64_t matrix_version_ = 0;
  mutable detail::ChebyshevSmoother<Number> smoother_;
};

} // namespace quadrille
