#include <quadrille/dealii/mesh.h>

#include "require_empty.h"

#include <deal.II/grid/tria_description.h>

#include <algorithm>

namespace quadrille {
namespace {

/// Applies the Kershaw map to y or z, in a layer of vertices where the right-hand spacing has the given
/// `weight`.
double map_coordinate(double t, double weight, double epsilon) {
  const auto map_right = [&](double s) { return s <= 0.5 ? (2 - epsilon) * s : 1 - epsilon * (1 - s); };
  return (1 - weight) * (1 - map_right(1 - t)) + weight * map_right(t);
}

} // namespace

void make_kershaw_mesh(dealii::Triangulation<3> &triangulation, double epsilon) {
  require(epsilon > 0 && epsilon <= 1, "the Kershaw mesh needs 0 < epsilon <= 1, not ", epsilon, ".");
  detail::mesh::require_empty(triangulation);
  constexpr unsigned n = 6, m = n + 1; // Cells and vertices per direction.
  constexpr double weights[m] = {0, 0, 1, 0.5, 0, 1, 1};
  std::vector<dealii::Point<3>> vertices;
  std::vector<dealii::CellData<3>> cells;
  for (unsigned vertex = 0; vertex < m * m * m; ++vertex) {
    const unsigned i = vertex % m, j = vertex / m % m, k = vertex / (m * m);
    vertices.emplace_back(1. * i / n, map_coordinate(1. * j / n, weights[i], epsilon),
                          map_coordinate(1. * k / n, weights[i], epsilon));
    if (std::max({i, j, k}) < n) {
      dealii::CellData<3> &cell = cells.emplace_back();
      for (unsigned v = 0; v < 8; ++v)
        cell.vertices[v] = vertex + v % 2 + v / 2 % 2 * m + v / 4 * m * m;
    }
  }
  triangulation.create_triangulation(vertices, cells, dealii::SubCellData());
}

} // namespace quadrille
