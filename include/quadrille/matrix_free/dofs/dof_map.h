// The DoFs of each cell, as a plain host array.
#pragma once

#include <span>
#include <vector>

namespace quadrille::detail {

/// Marks a slot that a component of lower degree does not use.
inline constexpr int no_dof = -1;

/// DoF indices are local to a Layout: the owned DoFs, and then the ghosts.
struct DofMap {
  int n_slots = 1; ///< Of a cell: component by component, each with its nodes in lexicographic order.
  std::vector<int> indices = {};

  int n_cells() const { return static_cast<int>(indices.size() / n_slots); }
  std::span<const int> get_dofs(int cell) const {
    return std::span(indices).subspan(std::size_t(cell) * n_slots, n_slots);
  }
  /// The DoFs of `cells`, in that order.
  std::vector<int> select_dofs(std::span<const int> cells) const {
    std::vector<int> dofs;
    dofs.reserve(cells.size() * n_slots);
    for (const int cell : cells)
      dofs.insert(dofs.end(), get_dofs(cell).begin(), get_dofs(cell).end());
    return dofs;
  }
};

} // namespace quadrille::detail
