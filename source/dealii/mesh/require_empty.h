// The check that precedes filling a triangulation.
#pragma once

#include <quadrille/base/error.h>

#include <deal.II/grid/tria.h>

namespace quadrille::detail::mesh {

template <int dim>
void require_empty(const dealii::Triangulation<dim> &triangulation) {
  require(triangulation.n_levels() == 0, "the triangulation already holds a mesh. Call clear() on it first.");
}

} // namespace quadrille::detail::mesh
