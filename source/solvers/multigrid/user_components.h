// Adapts the smoothers and the coarse solver of MultigridOptions to the cycle.
#pragma once

#include <quadrille/solvers/multigrid/level_smoother.h>
#include <quadrille/solvers/multigrid_options.h>

namespace quadrille::detail::multigrid {

/// Collective. Calls options.make_smoother. The result owns `A`, and zeroes the constrained entries of x.
template <typename Number>
std::shared_ptr<LevelSmoother<Number>> make_user_smoother(Operator<Number> A,
                                                          const MultigridOptions &options);

/// Collective. Calls options.make_coarse_solver. The result owns `A`, and zeroes the constrained entries of
/// x.
std::shared_ptr<CoarseSolver> make_user_coarse_solver(Operator<double> A, const MultigridOptions &options);

} // namespace quadrille::detail::multigrid
