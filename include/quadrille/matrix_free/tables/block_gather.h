// The tables of the block gather, in which GPU threads gather and scatter a block of cells cooperatively.
#pragma once

#include <quadrille/base/tensor.h>
#include <quadrille/matrix_free/tables/cell_blocks.h>

namespace quadrille::detail {

/// On a GPU, interleaved blocks have these tables for each component, except for scalars of degree 1: a list
/// of the block's DoFs in ascending order, and each node's offset in a shared-memory copy of their values.
/// Cells add to that copy in phases. A DoF is listed again where two nodes of one phase would conflict.
constexpr bool has_block_gather(int dim, int nodes_1d, int n_components) {
  return on_gpu && (nodes_1d > 2 || n_components > 1) && n_cells_per_block(dim, nodes_1d) == 32;
}
constexpr int get_scatter_phase(int dim, int nodes_1d, int node) {
  const int last = nodes_1d - 1;
  return int{node % nodes_1d == last} + 2 * int{node / nodes_1d % nodes_1d == last} +
         4 * int{dim == 3 && node / (nodes_1d * nodes_1d) == last};
}
/// A list is read in batches of 32 times this many entries. One batch just covers a compact block of cells.
constexpr int get_gather_batch_size(int dim, int nodes_1d) {
  const int p = nodes_1d - 1;
  return ((4 * p + 1) * (dim == 2 ? 8 * p + 1 : (4 * p + 1) * (2 * p + 1)) + 48) / 32;
}
constexpr int get_gather_list_capacity(int dim, int nodes_1d) {
  const int batch = get_gather_batch_size(dim, nodes_1d);
  return (power(nodes_1d, dim) + batch - 1) / batch * batch * 32;
}
/// The offset of a list entry in shared memory. The padding spreads strided entries over the banks.
constexpr int get_padded_offset(int entry) { return entry + (entry >> 4); }

struct BlockGatherView {
  const int *sizes = nullptr;
  const int *lists = nullptr;        ///< Padded with zero_index.
  const unsigned *offsets = nullptr; ///< In shared memory. Two nodes per word.
};

} // namespace quadrille::detail
