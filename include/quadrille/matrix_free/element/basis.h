// The one-dimensional basis and quadrature rule that an element is the tensor product of.
#pragma once

#include <span>
#include <vector>

namespace quadrille::detail {

/// A centrosymmetric or skew-centrosymmetric matrix is stored as its upper rows: unchanged if it is small,
/// and otherwise split into an even and an odd part, which halves the work.
constexpr bool splits_even_odd(int rows, int columns) { return rows * columns > 16; }

/// The slot of node `node` of `n_nodes`, among the `n_slots` that a kernel has in a direction. The nodes of a
/// lower degree take the slots at both ends, so that they stay on their vertices, edges and faces, and their
/// matrices stay centrosymmetric.
constexpr int get_line_slot(int node, int n_nodes, int n_slots) {
  return 2 * node + 1 == n_nodes ? (n_slots - 1) / 2 : 2 * node < n_nodes ? node : n_slots - n_nodes + node;
}

/// The slot of a node of a cell. Both are numbered lexicographically, and the counts are per direction.
constexpr int get_cell_slot(int node, int n_nodes, int n_slots) {
  return node == 0 ? 0
                   : get_line_slot(node % n_nodes, n_nodes, n_slots) +
                         n_slots * get_cell_slot(node / n_nodes, n_nodes, n_slots);
}

/// Lagrange polynomials and a quadrature rule on [0, 1], both symmetric about 1/2.
struct Basis {
  std::vector<double> nodes, points, weights;

  /// The contents of the Matrices of a kernel with `n_slots` slots in each direction.
  std::vector<double> pack_matrices(int n_slots) const { return pack_matrices(n_slots, nodes); }
  /// As above, but the test functions are the Lagrange polynomials on `test_nodes`.
  std::vector<double> pack_matrices(int n_slots, std::span<const double> test_nodes) const;

  /// Matrices with B⁻ᵀ and B⁻¹ for B and BᵀW, where the square B has the polynomials at `sample_points`.
  std::vector<double> pack_inverse_matrices(std::span<const double> sample_points) const;

  /// Takes `n_slots` functions, each by its values in the slots. Returns at [k][point][function] the weight
  /// times the function's square, with k = 0, 1 or 2 of the two factors differentiated.
  std::vector<double> compute_squares(int n_slots, std::span<const double> functions) const;
};

} // namespace quadrille::detail
