/// @file
/// The interface of a multigrid smoother, and the parameters of the default smoother.
#pragma once

#include <quadrille/blas/vector.h>

namespace quadrille {

/// An iteration that damps the oscillatory error of A x = b on one multigrid level.
///
/// For CG, both functions must apply the same symmetric linear iteration. The constrained entries of x and b
/// need no special treatment: Multigrid sets those of x to zero afterwards.
/// @tparam Number The precision of the cycle, `float` or `double`.
/// @see MultigridOptions::make_smoother
/// @ingroup solvers
template <typename Number>
class Smoother {
public:
  virtual ~Smoother() = default;

  /// Pre-smoothing: iterates from x = 0. Collective.
  /// @param[out] x The result. Its entries are arbitrary on entry, and must all be overwritten.
  /// @param b The right-hand side.
  virtual void apply_with_zero_guess(Vector<Number> &x, const Vector<Number> &b) = 0;

  /// Post-smoothing: iterates from the given x. Collective.
  /// @param[in,out] x The initial guess, and the result.
  /// @param b The right-hand side.
  virtual void apply_with_initial_guess(Vector<Number> &x, const Vector<Number> &b) = 0;
};

/// The polynomial of a Chebyshev iteration on D⁻¹A, where D is the diagonal of A.
/// @ingroup solvers
struct ChebyshevOptions {
  /// The number of steps, at least 1. Each applies the operator, except a first step from a zero guess.
  int degree = 5;
  /// The ratio of the largest to the smallest eigenvalue that is damped. It must exceed 1.
  double range = 15;
};

} // namespace quadrille
