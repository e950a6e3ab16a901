#include "couplings.h"

#include <quadrille/base/detail/counting_sort.h>
#include <quadrille/sparse/pattern.h>

#include <algorithm>

namespace quadrille::detail {
namespace {

/// Sets of unconstrained DoFs in which all pairs are coupled, in CSR form.
struct Cliques {
  std::vector<std::int64_t> offsets{0};
  std::vector<int> dofs;
  std::vector<int> owners; ///< The clique of each entry of `dofs`.
};

Cliques find_cliques(const CellSpace &space, int n_coupled_components) {
  Cliques cliques;
  std::vector<int> last_cliques(space.layout()->n_owned() + space.layout()->n_ghosts(), -1);
  for (const CellGroup &group : space.get_groups()) {
    const std::size_t length = group.element.n_slots_per_component() * n_coupled_components;
    for (std::size_t first = 0; first < group.dofs.indices.size(); first += length) {
      const int clique = static_cast<int>(cliques.offsets.size()) - 1;
      for (const int dof : std::span(group.dofs.indices).subspan(first, length))
        space.get_constraints().for_each_master(dof, [&](int master, double /*weight*/) {
          if (std::exchange(last_cliques[master], clique) != clique)
            cliques.dofs.push_back(master);
        });
      require_indexable(std::ssize(cliques.dofs));
      cliques.offsets.push_back(std::ssize(cliques.dofs));
      cliques.owners.resize(cliques.dofs.size(), clique);
    }
  }
  return cliques;
}

} // namespace

Coordinates compute_couplings(const CellSpace &space, int n_coupled_components, bool only_ghosts) {
  const Layout &layout = *space.layout();
  Coordinates coordinates;
  if (only_ghosts && layout.n_ghosts() == 0)
    return coordinates;
  const int n_owned = static_cast<int>(layout.n_owned()),
            n_local = n_owned + static_cast<int>(layout.n_ghosts());
  const Cliques cliques = find_cliques(space, n_coupled_components);
  const CountingSort by_dof(static_cast<int>(cliques.dofs.size()), n_local,
                            [&](int entry) { return cliques.dofs[entry]; });
  const auto get_global_index = [&](int dof) {
    return dof < n_owned ? layout.get_first_owned() + dof : layout.get_ghosts()[dof - n_owned];
  };

  std::vector<int> last_rows;
  const auto for_each_column = [&](int row, const auto &visit) {
    for (int entry = by_dof.starts[row]; entry < by_dof.starts[row + 1]; ++entry) {
      const int clique = cliques.owners[by_dof.sorted[entry]];
      for (std::int64_t k = cliques.offsets[clique]; k < cliques.offsets[clique + 1]; ++k)
        if (std::exchange(last_rows[cliques.dofs[k]], row) != row)
          visit(cliques.dofs[k]);
    }
  };
  // Counting first rejects a matrix that is too large before its memory is allocated.
  const int first_row = only_ghosts ? n_owned : 0;
  const std::vector<int> &constrained_dofs = space.get_constraints().get_owned_dofs();
  std::int64_t count = std::ssize(constrained_dofs);
  last_rows.assign(n_local, -1);
  for (int row = first_row; row < n_local; ++row) {
    for_each_column(row, [&](int) { ++count; });
    require_indexable(count);
  }
  coordinates.reserve(count);
  last_rows.assign(n_local, -1);
  for (int row = first_row; row < n_local; ++row) {
    for_each_column(row, [&](int column) { coordinates.columns.push_back(get_global_index(column)); });
    std::sort(coordinates.columns.begin() + coordinates.size(), coordinates.columns.end());
    coordinates.rows.resize(coordinates.columns.size(), get_global_index(row));
  }
  if (!only_ghosts)
    for (const int row : constrained_dofs)
      coordinates.push_back(get_global_index(row), get_global_index(row));
  return coordinates;
}

} // namespace quadrille::detail
