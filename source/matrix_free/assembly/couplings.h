// The pairs of DoFs that the cells couple.
#pragma once

#include <quadrille/matrix_free/space/cell_space.h>
#include <quadrille/sparse/triplets.h>

namespace quadrille::detail {

/// The matrix entries that this rank's cells contribute to the rows of ghosts, and unless `only_ghosts` to
/// owned rows. Rows are in local order, and each has ascending columns. A cell couples its components in sets
/// of `n_coupled_components`.
Coordinates compute_couplings(const CellSpace &space, int n_coupled_components, bool only_ghosts);

} // namespace quadrille::detail
