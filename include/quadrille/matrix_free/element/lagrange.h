// Interpolation in one direction.
#pragma once

#include <vector>

namespace quadrille::detail {

/// Returns at [point][node] the value, or with `differentiate` the derivative, of the node's Lagrange
/// polynomial.
std::vector<double> compute_lagrange_matrix(const std::vector<double> &nodes,
                                            const std::vector<double> &points, bool differentiate = false);

} // namespace quadrille::detail
