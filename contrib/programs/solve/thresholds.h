// The error thresholds for refinement and coarsening.
#pragma once

#include <quadrille/base/communicator.h>

namespace solve {

inline constexpr double refine_fraction = 0.3, coarsen_fraction = 0.03;

/// A cell is refined if its estimate exceeds `refine`, and otherwise coarsened if it is below `coarsen`.
struct Thresholds {
  double refine = 0, coarsen = 0;
};

/// Computes the thresholds for refine_fraction and coarsen_fraction of all cells. Estimates that differ from
/// a threshold only by rounding, as on symmetric cells, are all selected; deal.II's GridRefinement would
/// select among them by their rounding errors, which depend on the mesh's scale and the number of ranks.
/// Collective.
/// @param estimates The non-negative estimates of this rank's cells.
/// @param communicator The ranks that share the mesh.
Thresholds compute_thresholds(std::vector<float> estimates, const quadrille::Communicator &communicator);

} // namespace solve
