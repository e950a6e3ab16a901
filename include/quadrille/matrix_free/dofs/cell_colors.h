// Lets CPU threads add to one vector without atomics.
#pragma once

#include <quadrille/matrix_free/dofs/cell_order.h>

namespace quadrille::detail {

/// Splits each range of a CellOrder into chunks of consecutive cells, and colors them so that no two chunks
/// of one color share a DoF.
struct CellColors {
  struct Color {
    CellRange range;
    std::vector<int> first_cells; ///< The table index at which each chunk starts.
  };

  /// With one thread there are no colors.
  CellColors(const DofMap &dofs, const Layout &layout, const CellOrder &order, int n_threads);

  int chunk_size = 0;
  std::vector<Color> colors;
};

} // namespace quadrille::detail
