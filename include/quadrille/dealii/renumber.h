/// @file
/// A DoF numbering with high memory locality.
#pragma once

#include <deal.II/dofs/dof_handler.h>

namespace quadrille {

/// Renumbers the DoFs cell by cell along a space-filling curve, the order in which the kernels are fastest.
/// Call it before creating constraints and vectors. Collective.
/// @ingroup dealii
/// @tparam dim The dimension of the mesh, 2 or 3.
/// @param dof_handler A DoFHandler after distribute_dofs(). Each rank keeps its set of locally owned indices.
template <int dim>
void renumber(dealii::DoFHandler<dim> &dof_handler);

} // namespace quadrille
