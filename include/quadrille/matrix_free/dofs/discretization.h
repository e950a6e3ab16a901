// A rank's part of a finite-element space, as plain host arrays: the input of a CellSpace.
#pragma once

#include <quadrille/matrix_free/dofs/constraint_table.h>
#include <quadrille/matrix_free/element/element.h>
#include <quadrille/matrix_free/space_options.h>

#include <functional>
#include <memory>
#include <string>

namespace quadrille::detail {

/// The mappings from the reference cell. Corners and points are numbered lexicographically.
struct CellMaps {
  std::vector<double> vertices; ///< dim coordinates each.
  std::vector<int> corners;     ///< 2^dim vertex indices for each cell.
  /// For each cell, its index among those that are not multilinear, or -1. Empty if all are multilinear.
  std::vector<int> curved;
  /// At each quadrature point of each curved cell, the derivative of the mapping in each direction.
  std::vector<double> jacobians;
  std::vector<double> positions; ///< Of those points.
  /// Identifies a cell in an error message.
  std::function<std::string(int cell)> get_cell_name = [](int cell) { return std::to_string(cell); };

  bool is_curved(std::size_t cell) const { return !curved.empty() && curved[cell] >= 0; }
};

/// Identifies a cell in the refinement forest, in the same way on every rank.
struct TreeIndex {
  std::int64_t root = 0;
  /// A leading 1, then dim bits for the child index at each level.
  std::uint64_t path = 1;
};

/// Cells with one element and one quadrature rule.
struct GroupDescription {
  Element element;
  DofMap dofs;
  CellMaps maps;
  std::vector<TreeIndex> tree; ///< For each cell; if empty, multigrid treats all cells as roots.
};

struct Discretization {
  SpaceOptions options;
  std::shared_ptr<const Layout> layout;
  ConstraintList constraints;
  std::vector<GroupDescription> groups;
  /// The component of each owned DoF. It may be empty if each of those lies on a cell of `groups`.
  std::vector<std::uint8_t> components = {};
};

/// The component of each owned DoF, from the cells of `input`. Empty if there is one component.
std::vector<std::uint8_t> find_dof_components(const Discretization &input);

} // namespace quadrille::detail
