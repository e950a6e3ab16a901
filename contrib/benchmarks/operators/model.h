// A model of the bytes and flops of one operator application, independent of the kernel's implementation.
#pragma once

#include "cases.h"

#include <algorithm>

namespace quadrille::bench {

/// Each DoF is read once and written once. A cell reads an index for each of its vertices, edges, faces and
/// its interior that have nodes. It reads one vertex or, if it is curved, six geometry factors per quadrature
/// point.
inline double compute_model_bytes(const Task &task, double n_cells, double n_dofs) {
  const int dim = task.config.dim,
            indices = task.config.n_components * power(std::min(task.degree + 1, 3), dim),
            geometry = task.config.mesh == MeshKind::curved
                           ? dim * (dim + 1) / 2 * power(task.n_q_points_1d(), dim)
                           : dim;
  return 16 * n_dofs + n_cells * (4 * indices + 8 * geometry);
}

/// Counts evaluation and integration by sum factorisation, with collocation derivatives, and the operations
/// at each quadrature point.
inline double compute_model_flops(const Task &task, double n_cells) {
  const Case &config = task.config;
  const int dim = config.dim, n = task.degree + 1, q = task.n_q_points_1d(), points = power(q, dim);
  // The minimum of the dense product and the even-odd decomposition.
  const auto count_line_flops = [](int n_in, int n_out) {
    return std::min(2 * n_in * n_out - n_out, n_in * n_out + n_in);
  };
  int sweep_flops = config.mass ? 0 : 2 * dim * power(q, dim - 1) * count_line_flops(q, q);
  for (int d = 0; d < dim && config.rule != Rule::lobatto; ++d)
    sweep_flops += power(q, d) * power(n, dim - 1 - d) * (count_line_flops(n, q) + count_line_flops(q, n));

  // An affine cell has one symmetric matrix. Other cells need cofactors and a determinant at each point, and
  // a multilinear cell also interpolates its Jacobian along a line.
  const bool affine = config.mesh == MeshKind::affine;
  const int product = dim * (2 * dim - 1), physics = config.mass ? 1 : (affine ? 1 : 2) * product + dim,
            jacobian = config.mesh == MeshKind::curved ? 0 : 2 * dim * (dim - 1),
            cofactors = dim == 2      ? 0
                        : config.mass ? 9
                                      : 27,
            geometry = affine ? 0 : jacobian + cofactors + 2 * dim + 1;
  return n_cells * (config.n_components * (sweep_flops + points * physics) + points * geometry);
}

} // namespace quadrille::bench
