// Detects the corruption of a 3D mesh or its DoF numbering that deal.II can cause where two coarse cells
// orient a shared edge in opposite directions.
#include "describe.h"

#include <quadrille/dealii/version.h>

#include <deal.II/distributed/tria.h>
#include <deal.II/grid/grid_tools.h>

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <utility>

namespace quadrille::detail {
namespace {

bool has_reversed_edges(const dealii::Triangulation<3> &mesh) {
  for (const auto &cell : mesh.cell_iterators_on_level(0))
    for (const unsigned l : cell->line_indices())
      if (!is_standard_orientation(cell->line_orientation(l)))
        return true;
  return false;
}

/// From deal.II 9.5 on, a new face may inherit the edge orientations of a face that coarsening removed.
void require_consistent_face_orientations(const dealii::Triangulation<3> &mesh) {
  for (auto face = mesh.begin_face(); face != mesh.end_face(); ++face)
    for (const unsigned l : face->line_indices())
      if (face->line(l)->vertex_index(is_standard_orientation(face->line_orientation(l)) ? 0 : 1) !=
          face->vertex_index(dealii::GeometryInfo<2>::line_to_cell_vertices(l, 0)))
        fail("the edge orientations of the face at (", face->center(),
             ") are inconsistent, which deal.II can cause when it refines after coarsening or "
             "repartitioning. Call GridTools::consistently_order_cells() on the coarse cells.");
}

/// p4est may miss the neighbor across a reversed edge. Two ranks then both enumerate the DoFs of that edge.
void require_unique_dof_numbering(const dealii::DoFHandler<3> &dof_handler, const std::vector<int> &cell_dofs,
                                  const Communicator &communicator) {
  using Cell = dealii::DoFHandler<3>::active_cell_iterator;
  std::vector<dealii::types::global_dof_index> global_indices(dof_handler.get_fe().n_dofs_per_cell());
  const auto compute_dof_hash = [&](const Cell &cell) {
    cell->get_dof_indices(global_indices);
    return boost::hash_value(global_indices);
  };
  bool ghost_indices_match = true;
  dealii::GridTools::exchange_cell_data_to_ghosts<std::size_t>(
      dof_handler, compute_dof_hash, [&](const Cell &ghost, std::size_t hash) {
        ghost_indices_match = ghost_indices_match && hash == compute_dof_hash(ghost);
      });

  communicator.collectively([&] {
    // If the indices of one rank have overwritten those of the other, the latter belong to no cell.
    std::vector<bool> is_referenced(dof_handler.n_locally_owned_dofs());
    for (const int dof : cell_dofs)
      if (dof != no_dof && std::cmp_less(dof, is_referenced.size()))
        is_referenced[dof] = true;
    require(ghost_indices_match && std::ranges::count(is_referenced, false) == 0,
            "two ranks have each enumerated the DoFs of one edge, which deal.II with p4est can cause if "
            "coarse cells orient it differently. Call GridTools::consistently_order_cells() on the coarse "
            "cells. If they cannot be ordered, use a parallel::fullydistributed::Triangulation.");
  });
}

} // namespace

void check_mesh(const dealii::DoFHandler<3> &dof_handler, const std::vector<int> &cell_dofs,
                const Communicator &communicator) {
  const dealii::Triangulation<3> &mesh = dof_handler.get_triangulation();
  const bool is_affected = has_reversed_edges(mesh);
  communicator.collectively([&] {
    if (is_affected)
      require_consistent_face_orientations(mesh);
  });
  // With p4est, every rank has all coarse cells.
  if (is_affected && communicator.size() > 1 &&
      dynamic_cast<const dealii::parallel::distributed::Triangulation<3> *>(&mesh) != nullptr)
    require_unique_dof_numbering(dof_handler, cell_dofs, communicator);
}

} // namespace quadrille::detail
