// The interleaving of cells that all per-cell tables share.
#pragma once

#include <quadrille/base/macros.h>

#include <cstdint>

namespace quadrille::detail {

/// Tables interleave the cells of a block, so that SIMD lanes or adjacent threads read adjacent entries.
constexpr int n_cells_per_block(int dim, int nodes_1d) {
  return !on_gpu ? 16 : nodes_1d <= (dim == 2 ? 4 : 3) ? 32 : 1;
}

/// The offset of a cell's first entry in a table with `length` entries per cell. The stride between the
/// cell's entries is `block`.
constexpr std::int64_t get_cell_offset(int cell, int length, int block) {
  return std::int64_t{cell / block} * length * block + cell % block;
}

} // namespace quadrille::detail
