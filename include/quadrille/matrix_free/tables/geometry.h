// The table of the geometry of each cell.
#pragma once

#include <quadrille/base/tensor.h>
#include <quadrille/matrix_free/tables/cell_blocks.h>

#include <cstdint>

namespace quadrille::detail {

enum class CellKind : int {
  affine,      ///< One Jacobian, factored.
  multilinear, ///< The coefficients of the mapping's monomials; the kernel computes Jacobians.
  curved,      ///< The factored Jacobian at each point, followed by the determinants.
  per_block    ///< For a whole table only: each block has its own kind.
};

/// A factored Jacobian is a rotation times a triangular matrix, in dim² values. First come the derivatives of
/// the unrotated mapping, with d + 1 entries for direction d. Then comes the rotation axis times the tangent
/// of a quarter of the angle, which an isotropic physics does not read.
constexpr int n_triangle_entries(int dim) { return dim * (dim + 1) / 2; }

/// The number of coefficient vectors of a multilinear cell. The first dim are the derivatives at the first
/// vertex.
constexpr int n_monomials(int dim) { return power(2, dim) - 1; }

/// The directions in monomial m, a bit for each: x, y, z, xy, xz, yz, xyz.
constexpr int get_monomial_directions(int dim, int m) {
  return dim == 3 && m == 2 ? 4 : dim == 3 && m == 3 ? 3 : m + 1;
}

/// Replaces the corners of a multilinear cell by monomial coefficients, indexed by their direction bits.
template <typename T, int dim>
QUADRILLE_FUNCTION void convert_corners_to_monomials(Tensor<T, dim> *corners) {
  QUADRILLE_UNROLL
  for (int d = 0; d < dim; ++d) {
    QUADRILLE_UNROLL
    for (int v = 0; v < 1 << dim; ++v)
      if ((v >> d & 1) != 0)
        corners[v] = corners[v] - corners[v - (1 << d)];
  }
}

/// At degree 1 the monomial coefficients would dominate the memory traffic, so kernels compute them from
/// shared vertices.
constexpr bool reads_vertices(int nodes_1d) { return nodes_1d == 2; }

/// The number of table values per cell.
constexpr int get_geometry_length(int dim, int nodes_1d, int points_1d, CellKind kind) {
  return kind == CellKind::curved   ? (dim * dim + 1) * power(points_1d, dim)
         : reads_vertices(nodes_1d) ? 0
         : kind == CellKind::affine ? dim * dim
                                    : dim * n_monomials(dim);
}

template <typename Number>
struct GeometryTable {
  CellKind kind = CellKind::affine;
  const Number *values = nullptr;
  /// For CellKind::per_block: 4 times the offset of each block in `values`, plus its kind.
  const std::int64_t *blocks = nullptr;
  const int *corners = nullptr;
  /// Always in double, because rounding to float would distort a small cell far from the origin.
  const double *vertices = nullptr;
};

} // namespace quadrille::detail
