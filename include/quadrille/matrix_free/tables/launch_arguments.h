// The arguments of one launch of a cell or face kernel.
#pragma once

#include <quadrille/matrix_free/tables/coefficients.h>
#include <quadrille/matrix_free/tables/geometry.h>
#include <quadrille/matrix_free/tables/indices.h>

namespace quadrille::detail {

/// How a kernel addresses its input or output vector.
enum class VectorAccess {
  indexed,         ///< Through the index table; results are added.
  indexed_to_zero, ///< As `indexed`, into an output that OutputInitializationMask has prepared.
  cell_wise,       ///< Each cell has its own entries, in the layout of a per-node table; results are stored.
  repeated         ///< An input with the cell-wise entries of one block, which every block reads.
};

/// Whether, with VectorAccess::indexed_to_zero, a cell stores its interior DoFs instead of adding them
/// atomically. A smaller interior does not fill a memory sector.
constexpr bool stores_interior(int nodes_1d) { return nodes_1d >= 5; }

/// The arguments that are passed to the device, apart from the basis matrices and the coefficients.
template <typename Number>
struct KernelArguments {
  int begin = 0, end = 0; ///< The cell range, in whole blocks. Cell-wise entries start at `begin`.
  /// If not null, the first cell of each group to process, below `end`. Cell-wise entries are in this order.
  const int *listed = nullptr;
  int n_listed = 0;
  int group = 1;        ///< Cells per CPU work item, in whole blocks. 1 on a GPU.
  int n_components = 1; ///< Of the space.
  /// A kernel with fewer components than the space makes several passes over the cells, from first_component.
  int first_component = 0, n_passes = 1;
  VectorAccess src_access = VectorAccess::indexed, dst_access = VectorAccess::indexed;
  GhostedVectorView<const Number> src;
  GhostedVectorView<Number> dst;
  IndexTable indices;
  GeometryTable<Number> geometry;
  const Number *basis_lookup = nullptr; ///< The 1D points and then the weights, for run-time indexing.
};

/// The additional arguments of the diagonal kernel.
struct DiagonalArguments {
  const double *squares = nullptr; ///< Products of 1D shape functions from Basis, by component.
  int tables_per_component = 0;    ///< 0 if all components share their tables.
  /// If not null, the index of the table for each cell and direction; otherwise it is 0. Cells are numbered
  /// as in cell-wise vectors.
  const int *tables = nullptr;
  /// The computed entry of a row of component c is in the column of component (c + shift) % n_components.
  int shift = 0;
};

/// One launch of a cell kernel.
template <typename Number>
struct LaunchArguments : KernelArguments<Number> {
  const Number *basis_packed = nullptr; ///< In host memory.
  int packed_stride = 0; ///< Between components in basis_packed. 0 if all have the same degree.
  DiagonalArguments diagonal;
  CoefficientTable<Number> coefficients[max_coefficients];
};

} // namespace quadrille::detail
