// Converts deal.II's objects into a Discretization.
#pragma once

#include <quadrille/dealii/space.h>
#include <quadrille/matrix_free/space/face_set.h>

#include <deal.II/dofs/dof_accessor.h>

#include <set>

namespace quadrille::detail {

template <int dim>
using Cells = std::vector<typename Space<dim>::CellIterator>;

template <int dim>
Cells<dim> get_owned_cells(const dealii::DoFHandler<dim> &dof_handler) {
  Cells<dim> cells;
  cells.reserve(dof_handler.get_triangulation().n_active_cells());
  for (const auto &cell : dof_handler.active_cell_iterators())
    if (cell->is_locally_owned())
      cells.push_back(cell);
  return cells;
}

/// An element, and its numbering in deal.II.
struct ElementDescription {
  Element element;
  std::vector<int> cell_dofs; ///< For each slot, deal.II's index of the DoF within a cell, or no_dof.
};

template <int dim>
ElementDescription describe_element(const dealii::FiniteElement<dim> &fe, const SpaceOptions &options);

/// Collective. Throws if deal.II has corrupted the mesh or its numbering. `dofs` are those of the owned
/// cells, where the owned DoFs are numbered from 0.
void check_mesh(const dealii::DoFHandler<3> &dof_handler, const std::vector<int> &dofs,
                const Communicator &communicator);

/// Collective. Returns a Discretization without options, cell mappings and tree. If `constraints` is null,
/// hanging nodes may be unconstrained.
template <int dim>
Discretization describe_dofs(const dealii::DoFHandler<dim> &dof_handler, const Cells<dim> &cells,
                             const ElementDescription &element,
                             const dealii::AffineConstraints<double> *constraints,
                             const Communicator &communicator);

/// The result refers to `cells` for their names.
template <int dim>
CellMaps describe_maps(const dealii::Mapping<dim> &mapping, const Cells<dim> &cells, const Basis &basis);

/// Writes the map's derivatives in each direction, and its values, at the points of an FEValues.
template <typename Values, typename Output>
void copy_map(const Values &values, Output jacobians, Output positions) {
  for (const unsigned q : values.quadrature_point_indices())
    for (unsigned d = 0; d < Values::dimension; ++d) {
      *positions++ = values.quadrature_point(q)[d];
      for (unsigned e = 0; e < Values::dimension; ++e)
        *jacobians++ = values.jacobian(q)[e][d];
    }
}

/// An empty set stands for all ids.
template <int dim>
FaceList describe_boundary_faces(const Cells<dim> &cells, const std::set<dealii::types::boundary_id> &ids);

/// Takes the owned cells, and appends the ghosts that share a face with them.
template <int dim>
FaceList describe_interior_faces(const dealii::DoFHandler<dim> &dof_handler, Cells<dim> &cells);

/// The result refers to the first three arguments.
template <int dim>
FaceMaps describe_face_maps(const dealii::Mapping<dim> &mapping, const Cells<dim> &cells,
                            const CellMaps &owned, const Basis &basis);

} // namespace quadrille::detail
