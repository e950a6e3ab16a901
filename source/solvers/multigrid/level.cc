#include "level.h"

#include <algorithm>

namespace quadrille::detail::multigrid {
namespace {

/// Replaces each DoF whose constraint has no masters by no_dof. Multigrid solves for a correction, which is
/// zero there.
void remove_fixed_dofs(std::span<int> dofs, const ConstraintTable &constraints) {
  for (int &dof : dofs)
    if (const ConstraintTable::Row *row = constraints.find_row(dof); row != nullptr && row->n_masters == 0)
      dof = no_dof;
}

/// The input index of each cell of a space, in the order of its tables.
std::vector<int> get_ordered_cells(const CellSpace &space) {
  std::vector<int> cells;
  std::ranges::copy_if(space.get_only_group().order.cells, std::back_inserter(cells),
                       [](int cell) { return cell >= 0; });
  return cells;
}

} // namespace

GlobalIndex count_free_dofs(const CellSpace &space) {
  return space.layout()->size() -
         space.get_communicator().sum(std::ssize(space.get_constraints().get_owned_dofs()));
}

std::vector<int> reorder_cell_dofs(const DofMap &dofs, const CellSpace &space) {
  return dofs.select_dofs(get_ordered_cells(space));
}

CellMaps select_cell_maps(const CellMaps &maps, std::span<const int> cells, int dim, int points_per_cell) {
  CellMaps selected;
  std::vector<int> new_vertex_indices(maps.vertices.size() / dim, -1);
  const auto append = [](std::vector<double> &to, const std::vector<double> &from, std::size_t item,
                         int length) {
    to.insert(to.end(), from.begin() + item * length, from.begin() + (item + 1) * length);
  };
  int n_curved = 0;
  selected.corners.reserve(cells.size() << dim);
  for (const std::size_t cell : cells) {
    if (maps.is_curved(cell)) {
      selected.curved.resize(cells.size(), -1);
      selected.curved[selected.corners.size() >> dim] = n_curved++;
      append(selected.positions, maps.positions, maps.curved[cell], points_per_cell * dim);
      if (!maps.jacobians.empty())
        append(selected.jacobians, maps.jacobians, maps.curved[cell], points_per_cell * dim * dim);
    }
    for (int v = 0; v < 1 << dim; ++v) {
      const int vertex = maps.corners[(cell << dim) + v];
      if (new_vertex_indices[vertex] < 0) {
        new_vertex_indices[vertex] = static_cast<int>(selected.vertices.size() / dim);
        append(selected.vertices, maps.vertices, vertex, dim);
      }
      selected.corners.push_back(new_vertex_indices[vertex]);
    }
  }
  return selected;
}

Level::Level(std::shared_ptr<const CellSpace> finest) : space(std::move(finest)) {
  const CellGroup &group = space->get_only_group();
  const int rank = space->get_communicator().rank();
  const std::vector<int> ordered_cells = get_ordered_cells(*space),
                         input_table_indices = group.order.compute_table_indices();
  cells.basis = group.element.basis;
  cells.ownership.assign(ordered_cells.size(), CellOwnership::exclusive);
  cells.maps = select_cell_maps(group.get_geometry().get_maps(), ordered_cells, space->get_dim(),
                                group.element.n_points());
  for (const int cell : ordered_cells) {
    cells.tree_indices.push_back(group.tree.empty() ? TreeIndex{make_global_id(rank, cell)}
                                                    : group.tree[cell]);
    table_indices.push_back(input_table_indices[cell]);
  }
  cell_dofs = group.dofs.select_dofs(ordered_cells);
  remove_fixed_dofs(cell_dofs, space->get_constraints());
}

void Level::create_space(Discretization input) {
  std::vector<int> owned_cells;
  input.layout->get_communicator().collectively([&] {
    for (int cell = 0; cell < cells.size(); ++cell)
      if (cells.is_locally_owned(cell))
        owned_cells.push_back(cell);
    // An owned DoF may lie only on cells that another rank computes.
    input.components = find_dof_components(input);
    GroupDescription &group = input.groups.front();
    cell_dofs = std::exchange(group.dofs.indices, group.dofs.select_dofs(owned_cells));
    group.element.basis = cells.basis;
    group.maps = select_cell_maps(cells.maps, owned_cells, group.element.get_dim(), group.element.n_points());
  });
  space = CellSpace::create(std::move(input));
  remove_fixed_dofs(cell_dofs, space->get_constraints());
  table_indices.assign(cells.size(), -1);
  const std::vector<int> input_table_indices = space->get_only_group().order.compute_table_indices();
  for (std::size_t k = 0; k < owned_cells.size(); ++k)
    table_indices[owned_cells[k]] = input_table_indices[k];
}

} // namespace quadrille::detail::multigrid
