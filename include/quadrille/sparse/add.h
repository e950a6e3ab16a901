/// @file
/// Adds to the entries of a borrowed matrix in a kernel. For device sources.
#pragma once

#include <quadrille/base/kokkos.h>
#include <quadrille/sparse/detail/atomic_update.h>
#include <quadrille/sparse/view.h>

namespace quadrille {

/// Adds atomically to an entry of a locally owned row. In Format::symmetric_edge and
/// Format::block_diagonal_msr several entries share one value, so add to only one of them. If the entry is
/// outside this rank's pattern, SparseMatrix::borrow() throws when it returns.
/// @tparam T The number type of the matrix.
/// @param matrix The borrowed arrays.
/// @param row,column The global indices of the entry.
/// @param value The value to add.
/// @ingroup sparse
template <typename T>
QUADRILLE_FUNCTION void add(const MatrixView<T> &matrix, GlobalIndex row, GlobalIndex column,
                            const std::type_identity_t<T> &value) {
  const int index = matrix.find_value_index(row, column);
  if (index >= 0)
    detail::add_atomically(matrix.values + index, value);
  else
    detail::record_missing_entry(matrix.missing, row, column);
}

} // namespace quadrille
