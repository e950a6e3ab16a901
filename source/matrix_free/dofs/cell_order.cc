#include <quadrille/matrix_free/dofs/cell_order.h>

#include <quadrille/base/detail/counting_sort.h>

#include <algorithm>
#include <array>

namespace quadrille::detail {
namespace {

/// A cell has the highest category of its DoFs.
enum DofCategory : char { local_category, coupled_category, with_masters_category };

std::vector<DofCategory> categorize_dofs(const Layout &layout, const ConstraintTable &constraints,
                                         const GhostConstraintBuffer &buffer) {
  std::vector<DofCategory> categories(layout.n_owned() + layout.n_ghosts(), local_category);
  if (layout.get_communicator().size() > 1) {
    for (int dof = 0; dof < std::ssize(categories); ++dof)
      if (buffer.get_entry_index(dof) < zero_index)
        categories[dof] = coupled_category;
    // The transposed constraints are applied before the last cells run, which may store instead of adding.
    for (const ConstraintTable::Row &row : constraints.get_rows())
      for (const int master : constraints.get_masters(row))
        categories[master] = coupled_category;
  }
  for (const ConstraintTable::Row &row : constraints.get_rows())
    if (row.n_masters > 0)
      categories[row.dof] = with_masters_category;
  return categories;
}

} // namespace

CellOrder::CellOrder(const GroupDescription &group, const Layout &layout, const ConstraintTable &constraints,
                     const GhostConstraintBuffer &buffer, int block)
    : block(block) {
  const int n_cells = group.dofs.n_cells(), per_component = group.element.n_slots_per_component();
  const int n_owned = static_cast<int>(layout.n_owned());
  const std::vector<DofCategory> dof_categories = categorize_dofs(layout, constraints, buffer);

  // For any numbering that is made cell by cell, a cell's highest owned DoF gives its turn in that numbering.
  std::vector<int> highest_dofs(n_cells, 0);
  std::vector<DofCategory> categories(n_cells, local_category);
  for (int cell = 0; cell < n_cells; ++cell) {
    const std::span<const int> dofs = group.dofs.get_dofs(cell);
    for (const int dof : dofs.first(per_component))
      highest_dofs[cell] = std::max(highest_dofs[cell], dof < n_owned ? dof : 0);
    if (buffer.size() > 1)
      for (const int dof : dofs)
        if (dof != no_dof)
          categories[cell] = std::max(categories[cell], dof_categories[dof]);
  }
  const CountingSort by_highest_dof(n_cells, n_owned / per_component + 1,
                                    [&](int cell) { return highest_dofs[cell] / per_component; });

  // Curved cells are consecutive, since one of them makes its whole block curved.
  std::array<std::vector<int>, 3> members;
  for (const bool is_curved : {false, true})
    for (const int cell : by_highest_dof.sorted)
      if (is_curved == group.maps.is_curved(cell))
        members[categories[cell]].push_back(cell);

  const auto append = [&](std::span<const int> range) {
    const int begin = size();
    cells.insert(cells.end(), range.begin(), range.end());
    cells.resize((cells.size() + block - 1) / block * block, -1);
    return CellRange{begin, size()};
  };
  const std::span<const int> local = members[local_category];
  const std::size_t n_before =
      layout.get_communicator().size() > 1 ? local.size() / 2 / block * block : local.size();
  before = append(local.first(n_before));
  coupled = append(members[coupled_category]);
  with_masters = append(members[with_masters_category]);
  coupled.end = with_masters.end;
  after = append(local.subspan(n_before));
}

std::vector<int> CellOrder::compute_table_indices() const {
  std::vector<int> table_indices(cells.size() - std::ranges::count(cells, -1));
  for (int table_index = 0; table_index < size(); ++table_index)
    if (cells[table_index] >= 0)
      table_indices[cells[table_index]] = table_index;
  return table_indices;
}

} // namespace quadrille::detail
