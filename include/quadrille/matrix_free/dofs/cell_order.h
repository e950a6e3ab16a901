// The order in which kernels visit the cells.
#pragma once

#include <quadrille/matrix_free/dofs/discretization.h>
#include <quadrille/matrix_free/dofs/ghost_constraint_buffer.h>

namespace quadrille::detail {

/// Consecutive table indices in a CellOrder.
struct CellRange {
  int begin = 0, end = 0;

  bool empty() const { return begin == end; }
};

/// The *table index* of a cell is its row in the kernel tables. Within each range, cells are sorted by the
/// memory address of their DoFs. Each range is padded to whole blocks.
struct CellOrder {
  CellOrder(const GroupDescription &group, const Layout &layout, const ConstraintTable &constraints,
            const GhostConstraintBuffer &buffer, int block);

  int size() const { return static_cast<int>(cells.size()); }
  /// The inverse of `cells`.
  std::vector<int> compute_table_indices() const;

  int block;
  std::vector<int> cells; ///< The cell at each table index, or -1 for padding.
  /// Half of the cells that need no other rank, which overlap with the update of the ghosts.
  CellRange before;
  /// The cells that read or write the GhostConstraintBuffer.
  CellRange coupled;
  /// The end of `coupled`: the cells with a DoF that has masters.
  CellRange with_masters;
  /// The other half, which overlap with the sum of the ghosts.
  CellRange after;
};

} // namespace quadrille::detail
