/// @file
/// The interface of the solver on the coarsest multigrid level.
#pragma once

#include <quadrille/blas/vector.h>

namespace quadrille {

/// An exact or approximate inverse of the operator on the coarsest multigrid level.
///
/// It works in double, also below a cycle in float. For CG it must be symmetric and linear. The constrained
/// entries of x and b need no special treatment: Multigrid sets those of x to zero afterwards.
/// @see MultigridOptions::make_coarse_solver
/// @ingroup solvers
class CoarseSolver {
public:
  virtual ~CoarseSolver() = default;

  /// Solves A x = b. Collective.
  /// @param[out] x The result. Its entries are arbitrary on entry, and must all be overwritten.
  /// @param b The right-hand side.
  virtual void solve(Vector<double> &x, const Vector<double> &b) = 0;
};

} // namespace quadrille
