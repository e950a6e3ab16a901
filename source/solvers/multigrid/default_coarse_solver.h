// The default solver of the coarsest matrix-free level: a dense inverse, or AMG.
#pragma once

#include <quadrille/solvers/detail/spectrum.h>
#include <quadrille/solvers/multigrid/hierarchy.h>

namespace quadrille::detail::multigrid {

/// Collective. The smallest and largest nonzero entries of `diagonal` in unconstrained rows.
Interval compute_unconstrained_range(const CellSpace &space, Vector<double> diagonal);

/// Collective. A linear, symmetric solver for an operator of degree 1, which leaves zero in constrained rows.
/// It is direct up to `direct_size` unconstrained DoFs. Otherwise it is AMG, whose levels are appended to
/// `summaries`. `diagonal_scale` is the largest diagonal entry of the next finer level, or 0 if there is
/// none.
std::shared_ptr<CoarseSolver> make_default_coarse_solver(const Operator<double> &A, double diagonal_scale,
                                                         int direct_size, const HierarchyCallbacks &callbacks,
                                                         std::vector<LevelSummary> &summaries);

} // namespace quadrille::detail::multigrid
