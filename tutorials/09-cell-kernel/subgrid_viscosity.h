#pragma once

#include <quadrille/matrix_free/pointwise.h>

/// Evaluates the bilinear shape function of node `vertex` at `node`. Both index the 3 × 3 nodes of a
/// biquadratic cell. Returns zero unless `vertex` is a corner node.
QUADRILLE_FUNCTION double evaluate_hat(int vertex, int node) {
  const auto hat_1d = [](int v, int n) { return v == 0 ? 1 - n / 2. : v == 2 ? n / 2. : 0.; };
  return hat_1d(vertex % 3, node % 3) * hat_1d(vertex / 3, node / 3);
}

/// (∇κv, ν ∇κu), where κu is u minus its bilinear interpolant.
struct SubgridViscosity {
  static constexpr auto evaluates = quadrille::Parts::gradients, integrates = quadrille::Parts::gradients;
  static constexpr int n_coefficients = 1;
  static constexpr bool symmetric = true;

  template <typename Cell>
  QUADRILLE_FUNCTION void operator()(Cell &cell) const {
    cell.gather();
    apply_kappa<false>(cell);
    cell.evaluate();
    cell.for_each_point(
        [](auto &point) { point.factor.gradient[0] = point.coefficients[0] * point.u.gradient[0]; });
    cell.integrate();
    apply_kappa<true>(cell);
    cell.scatter();
  }

  template <bool transposed, typename Cell>
  QUADRILLE_FUNCTION static void apply_kappa(Cell &cell) {
    static_assert(Cell::dim == 2 && Cell::nodes_1d == 3);
    using T = typename Cell::T;
    const auto &scratch = cell.shared().values;

    cell.barrier();
    cell.for_each_node([&](const auto &node, const T &value) { scratch(cell.place(node)) = value; });
    cell.barrier();
    cell.for_each_node([&](const auto &node, T &value) {
      const int n = node.i + 3 * node.j;
      for (int m = 0; m < 9; ++m)
        value -= T(transposed ? evaluate_hat(n, m) : evaluate_hat(m, n)) *
                 scratch(cell.place({0, m % 3, m / 3, 0}));
    });
    cell.barrier();
  }
};
