#include <quadrille/dealii/renumber.h>

#include <deal.II/base/utilities.h>
#include <deal.II/dofs/dof_accessor.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace quadrille {

// Coarse cells follow a Hilbert curve, and their descendants deal.II's order of children, which is a Morton
// curve.
template <int dim>
void renumber(dealii::DoFHandler<dim> &dof_handler) {
  using DofIndex = dealii::types::global_dof_index;
  using Cell = typename dealii::DoFHandler<dim>::cell_iterator;
  std::vector<Cell> coarse_cells;
  std::vector<dealii::Point<dim>> centers;
  for (const Cell &cell : dof_handler.cell_iterators_on_level(0)) {
    coarse_cells.push_back(cell);
    centers.push_back(cell->center());
  }
  constexpr int bits_per_dimension = 64 / dim;
  std::vector<std::pair<std::uint64_t, std::size_t>> hilbert_order;
  for (const auto &hilbert_index :
       dealii::Utilities::inverse_Hilbert_space_filling_curve(centers, bits_per_dimension))
    hilbert_order.emplace_back(dealii::Utilities::pack_integers<dim>(hilbert_index, bits_per_dimension),
                               hilbert_order.size());
  std::ranges::sort(hilbert_order);

  const dealii::IndexSet &owned_dofs = dof_handler.locally_owned_dofs();
  std::vector<DofIndex> new_indices(owned_dofs.n_elements(), dealii::numbers::invalid_dof_index), cell_dofs;
  auto next_index = owned_dofs.begin();
  const std::function<void(const Cell &)> enumerate_dofs = [&](const Cell &cell) {
    for (unsigned child = 0; child < cell->n_children(); ++child)
      enumerate_dofs(cell->child(child));
    if (cell->has_children() || !cell->is_locally_owned())
      return;
    cell_dofs.resize(cell->get_fe().n_dofs_per_cell());
    cell->get_dof_indices(cell_dofs);
    for (const DofIndex dof : cell_dofs)
      if (const DofIndex local_index = owned_dofs.index_within_set(dof);
          local_index < new_indices.size() && new_indices[local_index] == dealii::numbers::invalid_dof_index)
        new_indices[local_index] = *next_index++;
  };
  for (const auto &[hilbert_index, cell_index] : hilbert_order)
    enumerate_dofs(coarse_cells[cell_index]);
  dof_handler.renumber_dofs(new_indices);
}

template void renumber(dealii::DoFHandler<2> &);
template void renumber(dealii::DoFHandler<3> &);

} // namespace quadrille
