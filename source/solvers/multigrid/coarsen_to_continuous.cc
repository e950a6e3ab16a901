// Coarsens a discontinuous space to a continuous one of lower degree on the same cells.
#include "level.h"

#include <quadrille/matrix_free/element/lagrange.h>

namespace quadrille::detail::multigrid {

Level make_continuous_level(Level &fine, const FaceSet &interior_faces, const HierarchyCallbacks &callbacks,
                            InterpolationGroup &interpolation) {
  const CellSpace &space = *fine.space;
  Discretization discretization = interior_faces.get_face_list().describe_continuous_space(
      get_coarser_degree(space.get_element().degree));
  discretization.options = {Rule::gauss, space.get_options().reproducible};
  Level coarse;
  space.get_communicator().collectively([&] {
    switch_to_coarser_basis(fine.cells, space.get_dim(), callbacks);
    coarse.cells = std::move(fine.cells);
    GroupDescription &group = discretization.groups.front();
    coarse.cells.basis.nodes = group.element.basis.nodes;
    group.dofs.indices = reorder_cell_dofs(group.dofs, space);

    interpolation = {space.get_element().degree,
                     compute_lagrange_matrix(group.element.basis.nodes, space.get_element().basis.nodes)};
    interpolation.node_of_fine_dof.resize(fine.cell_dofs.size());
    for (std::size_t node = 0; node < fine.cell_dofs.size(); ++node)
      interpolation.node_of_fine_dof[fine.cell_dofs[node]] = static_cast<std::uint32_t>(node);
  });
  coarse.create_space(std::move(discretization));
  interpolation.coarse_dofs = coarse.cell_dofs;
  return coarse;
}

} // namespace quadrille::detail::multigrid
