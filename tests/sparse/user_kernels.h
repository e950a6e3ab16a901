// Kernels that fill a borrowed matrix, as a user would write them.
#pragma once

#include <quadrille/sparse/view.h>

/// Adds the value at (row, row + shift) for each owned row, unless the column is outside [0, n).
void add_band(const quadrille::MatrixView<double> &matrix, int shift, int n, double value);

/// Sets each edge's values, and each diagonal entry, to 100 row + column.
void set_edge_values(const quadrille::MatrixView<double> &matrix);
