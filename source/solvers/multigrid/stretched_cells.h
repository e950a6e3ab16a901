// On a stretched or skewed cell some oscillatory modes have little energy, and a smoother needs more steps to
// damp them. If such cells are few, they form a subdomain that alone gets those steps.
#pragma once

#include "level.h"

namespace quadrille::detail::multigrid {

/// For each cell, the condition number of its Jacobian in the Frobenius norm, scaled so that a cube has 1.
std::vector<float> measure_stretch(const Level &level);

struct SmoothingChoice {
  ChebyshevOptions on_level;
  /// For the cells whose stretch exceeds `threshold`.
  std::optional<ChebyshevOptions> on_subdomain;
  double threshold;
  /// Replaces `on_level` on a level that cannot have a subdomain.
  ChebyshevOptions without_subdomain;
};
/// Collective.
SmoothingChoice choose_smoothing(const Level &level, const std::vector<float> &stretches);

/// Collective. A level with the DoFs of the cells whose stretch exceeds `threshold`, and all cells that
/// depend on them. Their other DoFs are fixed at zero. Sets `sources`, and `level_dofs` for a SubsetTransfer.
Level make_stretched_subdomain(const Level &level, const DofIndexMap &index_map,
                               const std::vector<float> &stretches, double threshold, CellSources &sources,
                               std::vector<int> &level_dofs);

} // namespace quadrille::detail::multigrid
