// Adds to a matrix through constraints and ghosts.
#pragma once

#include <quadrille/matrix_free/dofs/ghost_constraint_buffer.h>
#include <quadrille/sparse/add.h>

namespace quadrille::detail {

/// A matrix, and the CSR arrays of the ghost rows that are sent to their owners.
template <typename Number>
struct MatrixTarget {
  MatrixView<Number> matrix;
  int buffer_size;
  ConstraintView<Number> constraints;
  const GlobalIndex *ghosts, *ghost_columns;
  const int *ghost_offsets;
  Number *ghost_values;

  QUADRILLE_FUNCTION GlobalIndex get_global_index(int index) const {
    return index >= 0 ? matrix.first_row + index : ghosts[index + buffer_size];
  }

  /// `row` and `column` are entry indices other than zero_index.
  QUADRILLE_FUNCTION void add_indirectly(int row, int column, Number value) const {
    constraints.for_each_master(row, [&](int i, Number row_weight) {
      constraints.for_each_master(column, [&](int j, Number column_weight) {
        const Number term = row_weight * column_weight * value;
        if (i >= 0)
          return add(matrix, get_global_index(i), get_global_index(j), term);
        const int *range = ghost_offsets + (i + buffer_size);
        add_atomically(ghost_values + find_sorted(ghost_columns, range[0], range[1], get_global_index(j)),
                       term);
      });
    });
  }
};

} // namespace quadrille::detail
