/// @file
/// The device arrays of a sparse matrix, for use in kernels.
#pragma once

#include <quadrille/base/layout.h>
#include <quadrille/base/macros.h>
#include <quadrille/sparse/detail/find_sorted.h>

namespace quadrille {

/// The storage format of a sparse matrix.
/// @ingroup sparse
enum class Format {
  csr,                ///< Compressed rows. The only format that may be rectangular.
  msr,                ///< A separate diagonal, and compressed rows for the other entries.
  block_diagonal_msr, ///< Dense diagonal blocks; any other block is a multiple of the identity.
  block_msr,          ///< Dense blocks throughout.
  edge,               ///< The diagonal, and a list of edges i < j with the values a_ij and a_ji.
  symmetric_edge      ///< The diagonal, and a list of edges i < j with one value a_ij = a_ji.
};

/// One rank's part of a sparsity pattern; the pointers refer to device memory. Rows, columns and entries
/// count whole blocks and have local indices: locally owned columns come first, then ghost columns. Blocks
/// are row-major. The value array holds, in this order:
/// 1. the entries with locally owned columns, row by row (in the edge formats, those above the diagonal),
/// 2. the entries with ghost columns, row by row,
/// 3. the diagonal, unless the format is Format::csr,
/// 4. in Format::edge, the mirrored entry a_ji of each a_ij in part 1.
/// @ingroup sparse
struct PatternView {
  /// The storage format.
  Format format;
  /// The number of scalar rows of a block; 1 in formats without blocks.
  int block_size;
  /// The number of locally owned rows.
  int n_rows;
  /// The number of locally owned columns.
  int n_owned_columns;
  /// The number of ghost columns.
  int n_ghost_columns;
  /// The number of entries in part 1 of the value array.
  int n_owned_entries;
  /// The number of entries in parts 1 and 2 of the value array.
  int n_entries;
  /// The global index of the first locally owned scalar row.
  GlobalIndex first_row;
  /// The global index of the first locally owned scalar column.
  GlobalIndex first_column;
  /// Row i has the entries [offsets[i], offsets[i + 1]) with locally owned columns.
  const int *offsets;

  /// Row i has the entries [ghost_offsets[i], ghost_offsets[i + 1]) with ghost columns. Valid only if there
  /// are ghost columns.
  const int *ghost_offsets;
  /// The column of each entry, ascending within a row.
  const int *columns;
  /// The row of each edge, in the edge formats.
  const int *edge_rows;
  /// The global index of each ghost column, ascending.
  const GlobalIndex *ghosts;

  /// @return Whether the format is Format::edge or Format::symmetric_edge.
  QUADRILLE_FUNCTION bool has_edges() const {
    return format == Format::edge || format == Format::symmetric_edge;
  }
  /// @return The w for which an entry of parts 1 and 2 has w × w values.
  QUADRILLE_FUNCTION int get_entry_width() const { return format == Format::block_msr ? block_size : 1; }
  /// @return The offset of the diagonal in the value array.
  QUADRILLE_FUNCTION std::int64_t get_diagonal_offset() const {
    return std::int64_t{n_entries} * get_entry_width() * get_entry_width();
  }
  /// @return The offset of the mirrored entries in the value array.
  QUADRILLE_FUNCTION std::int64_t get_mirror_offset() const {
    return get_diagonal_offset() +
           (format == Format::csr ? 0 : std::int64_t{n_rows} * block_size * block_size);
  }
  /// @return The length of the value array.
  QUADRILLE_FUNCTION std::int64_t n_values() const {
    return get_mirror_offset() + (format == Format::edge ? n_owned_entries : 0);
  }

  /// Locates a scalar entry. Call it in a kernel.
  /// @param row,column The global scalar indices.
  /// @return The index into the value array, or -1 if another rank owns the row or the pattern lacks the
  ///   entry.
  QUADRILLE_FUNCTION int find_value_index(GlobalIndex row, GlobalIndex column) const {
    const int b = block_size;
    if (row < first_row || row - first_row >= n_rows * b || column < 0)
      return -1;
    const bool owned = column >= first_column && column - first_column < n_owned_columns * b;
    const int local_row = static_cast<int>(row - first_row), i = local_row / b, r = local_row % b;
    int j = owned ? static_cast<int>(column - first_column) / b
                  : detail::find_sorted(ghosts, 0, n_ghost_columns, column / b);
    const int c = static_cast<int>(owned ? column - first_column - j * b : column % b);
    if (j < 0)
      return -1;
    j += owned ? 0 : n_owned_columns;
    if (format != Format::csr && i == j)
      return static_cast<int>(get_diagonal_offset()) + local_row * b + c;
    const bool mirrored = has_edges() && j < i;
    const int *range = (owned ? offsets : ghost_offsets) + (mirrored ? j : i);
    const int entry = detail::find_sorted(columns, range[0], range[1], mirrored ? i : j);
    if (entry < 0 || (format == Format::block_diagonal_msr && r != c))
      return -1;
    if (mirrored && format == Format::edge)
      return static_cast<int>(get_mirror_offset()) + entry;
    return format == Format::block_msr ? (entry * b + r) * b + c : entry;
  }
};

namespace detail {

/// Returns `view` in the format that has a separate value for every scalar entry.
inline PatternView get_expanded_view(PatternView view) {
  if (view.format == Format::block_diagonal_msr)
    view.format = Format::block_msr;
  if (view.format == Format::symmetric_edge)
    view.format = Format::edge;
  return view;
}

/// The first entry that a kernel failed to add.
struct MissingEntry {
  int found;
  GlobalIndex row, column;
};

} // namespace detail

/// The arrays that SparseMatrix::borrow() and SparseMatrix::assemble() expose. Pass the view to a kernel by
/// value, and write to `values` directly or with add() of quadrille/sparse/add.h.
/// @tparam T The number type.
/// @ingroup sparse
template <typename T>
struct MatrixView : PatternView {
  /// The value array, in device memory.
  T *values;
  /// The record in which add() reports an entry outside the pattern.
  detail::MissingEntry *missing;

  /// @return The diagonal entries or blocks, by row. Format::csr does not store them separately.
  QUADRILLE_FUNCTION T *get_diagonal_values() const { return values + get_diagonal_offset(); }
  /// @return The value a_ji of each edge i < j, in Format::edge.
  QUADRILLE_FUNCTION T *get_mirror_values() const { return values + get_mirror_offset(); }
};

} // namespace quadrille
