// When a cell or a face counts as affine.
#pragma once

#include <quadrille/base/tensor.h>

#include <algorithm>
#include <cmath>

namespace quadrille::detail {

/// Returns the size up to which the nonlinear terms of a multilinear map are dropped. `monomials` and
/// `rounding_error` come from compute_monomials(). Far from the origin the rounding error of the vertices is
/// a significant fraction of the cell, and dropping terms of that size would leave gaps between cells.
template <int dim>
double get_affine_tolerance(const Tensor<double, dim> *monomials, double rounding_error) {
  constexpr double max_relative_error = 1e-11;
  double tolerance = rounding_error;
  for (int d = 0; d < dim; ++d) {
    double edge_length = 0;
    for (int e = 0; e < dim; ++e)
      edge_length += std::abs(monomials[1 << d][e]);
    tolerance = std::min(tolerance, max_relative_error * edge_length);
  }
  return tolerance;
}

} // namespace quadrille::detail
