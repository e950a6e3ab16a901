#include "user_kernels.h"

#include <quadrille/sparse/add.h>

void add_band(const quadrille::MatrixView<double> &matrix, int shift, int n, double value) {
  quadrille::for_each_index(
      "band", matrix.n_rows * matrix.block_size, KOKKOS_LAMBDA(std::int64_t i) {
        const quadrille::GlobalIndex row = matrix.first_row + i;
        if (row + shift >= 0 && row + shift < n)
          quadrille::add(matrix, row, row + shift, value);
      });
}

void set_edge_values(const quadrille::MatrixView<double> &matrix) {
  quadrille::for_each_index(
      "edges", matrix.n_owned_entries, KOKKOS_LAMBDA(std::int64_t e) {
        matrix.values[e] = 100 * matrix.edge_rows[e] + matrix.columns[e];
        matrix.get_mirror_values()[e] = 100 * matrix.columns[e] + matrix.edge_rows[e];
      });
  quadrille::for_each_index(
      "diagonal", matrix.n_rows,
      KOKKOS_LAMBDA(std::int64_t i) { matrix.get_diagonal_values()[i] = 101 * i; });
}
