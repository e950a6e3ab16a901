// A level of the hierarchy on the host, as the next coarsening needs it.
//
// Coarse DoFs are chosen among the fine ones and keep their owners. So nothing depends on the origin of the
// constraints or on the partition of the mesh, and no coarse mesh or DoFHandler is created.
#pragma once

#include "dof_index_map.h"
#include "transfer.h"

#include <quadrille/solvers/multigrid/hierarchy.h>

#include <span>

namespace quadrille::detail::multigrid {

/// If the children of a cell lie on several ranks, each of those ranks stores the cell, and one of them
/// computes on it. So every rank has a cell at each of its DoFs, and a transfer needs no fine ghost values.
enum class CellOwnership : char {
  exclusive, ///< No other rank stores the cell.
  owner,     ///< This rank computes on the cell, and others store replicas.
  replica    ///< Another rank computes on the cell.
};

struct LevelCells {
  bool is_locally_owned(int cell) const { return ownership[cell] != CellOwnership::replica; }
  int size() const { return static_cast<int>(tree_indices.size()); }

  Basis basis;
  std::vector<TreeIndex> tree_indices;
  std::vector<CellOwnership> ownership;
  CellMaps maps;
};

/// The table index of a cell is its position in the CellOrder of its space.
struct Level {
  explicit Level(std::shared_ptr<const CellSpace> finest);
  Level() = default;

  /// Collective. Creates `space` from the locally owned cells, and sets `cell_dofs` and `table_indices`.
  /// `input` has the DoFs of all cells, including replicas.
  void create_space(Discretization input);

  std::shared_ptr<const CellSpace> space;
  LevelCells cells;
  /// Local DoF indices by cell, component and node; `no_dof` for a DoF whose constraint has no masters.
  std::vector<int> cell_dofs;
  std::vector<int> table_indices; ///< Of each cell, or -1 for a replica.
};

/// Collective. The global number of unconstrained DoFs.
GlobalIndex count_free_dofs(const CellSpace &space);
/// Takes DoFs for the cells of `space` in their input order, and returns them in the order of its Level.
std::vector<int> reorder_cell_dofs(const DofMap &dofs, const CellSpace &space);
/// The maps of `cells`, in that order, with only the vertices that they use.
CellMaps select_cell_maps(const CellMaps &maps, std::span<const int> cells, int dim, int points_per_cell);

/// The fine cells from which the cells of a level derive. The entries of a replica are unspecified.
struct CellSources {
  /// Whether any rank merged children into parents. Parents precede the other cells.
  bool has_parents = false;
  /// For each child of each parent, the rank that owns it and its table index there.
  std::vector<GlobalCellId> children = {};
  std::vector<int> table_indices = {}; ///< On the fine level, of each cell that is not a parent.
};

/// The cells of the next coarser level, and the interpolation from their nodes to the fine ones.
struct Coarsening {
  struct Group : InterpolationGroup {
    std::vector<int> fine_dofs = {}; ///< Of each fine node of each element, as in Level::cell_dofs.
  };

  int get_coarse_degree() const { return static_cast<int>(cells.basis.nodes.size()) - 1; }

  LevelCells cells;
  std::vector<Group> groups; ///< Their elements are in the order of `cells`.
  CellSources sources = {};
};

/// The 1D node of `fine_degree` that coincides with `coarse_node` of `coarse_degree`.
constexpr int get_fine_node(int fine_degree, int coarse_degree, int coarse_node) {
  return 2 * coarse_node > coarse_degree
             ? fine_degree - get_fine_node(fine_degree, coarse_degree, coarse_degree - coarse_node)
             : (2 * coarse_node * fine_degree + coarse_degree) / (2 * coarse_degree);
}

/// Interpolates the geometry from the quadrature points of `source` to those of `cells.basis`, and computes
/// its Jacobians.
void interpolate_geometry(LevelCells &cells, const Basis &source, int dim);
/// Gives the cells the nodes of get_coarser_degree() and their Gauss rule, with the geometry at its points.
void switch_to_coarser_basis(LevelCells &cells, int dim, const HierarchyCallbacks &callbacks);

/// p-coarsening. Call switch_to_coarser_basis() first. Consumes the cells and indices of `fine`.
Coarsening coarsen_degree(Level &fine);
/// Collective. h-coarsening at degree 1. Call switch_to_coarser_basis() first. Consumes the cells and indices
/// of `fine`. Returns nothing if no rank can merge any cells.
std::optional<Coarsening> coarsen_mesh(Level &fine, DofIndexMap &index_map);
/// Collective. The continuous level below a discontinuous one, on which interior face terms vanish. Consumes
/// the cells of `fine`, and sets `interpolation`.
Level make_continuous_level(Level &fine, const FaceSet &interior_faces, const HierarchyCallbacks &callbacks,
                            InterpolationGroup &interpolation);

/// Collective. Numbers the coarse DoFs and derives their constraints. Replaces `fine_dofs` of each group by
/// `node_of_fine_dof`.
Discretization coarsen_dofs(const CellSpace &fine, const DofIndexMap &index_map, Coarsening &coarsening);

} // namespace quadrille::detail::multigrid
