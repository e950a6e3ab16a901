// The part of a hierarchy that does not depend on the coefficients.
#pragma once

#include "boundary_transfer.h"
#include "coefficient_transfer.h"

namespace quadrille::detail::multigrid {

/// The data of a level that an update of the coefficients does not change: space, transfers and smoother
/// parameters.
struct LevelSetup {
  struct BoundaryTerm {
    BoundaryTransfer transfer;
    BoundPhysics physics;
  };

  std::shared_ptr<const CellSpace> space;
  BoundPhysics physics;
  /// One for each boundary term of the finest level.
  std::vector<BoundaryTerm> boundary_terms = {};
  /// From the next finer level or, for a subdomain, from its level. Empty on the finest level.
  std::optional<CoefficientTransfer> coefficient_transfer = {};
  /// From the next coarser level. Null on the coarsest level.
  std::shared_ptr<const InterpolationTables> interpolation = {};
  ChebyshevOptions smoothing = {};
  /// The stretched cells as a level of their own, or null.
  std::unique_ptr<LevelSetup> subdomain = {};
  /// For each owned DoF of the subdomain, its index on this level or -1.
  std::vector<int> subdomain_dofs = {};
};

/// Collective. Returns the levels from fine to coarse.
std::vector<LevelSetup> make_level_setups(const OperatorDescriptor &finest, const MultigridOptions &options,
                                          const HierarchyCallbacks &callbacks);

} // namespace quadrille::detail::multigrid
