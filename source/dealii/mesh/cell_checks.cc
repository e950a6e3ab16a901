#include "cell_checks.h"

#include <quadrille/base/error.h>
#include <quadrille/base/tensor.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace quadrille::detail::mesh {
namespace {

std::string get_plural_name(Shape shape) {
  const std::map<Shape, std::string> names = {{{2, 3}, "triangles"},  {{2, 4}, "quadrilaterals"},
                                              {{3, 4}, "tetrahedra"}, {{3, 5}, "pyramids"},
                                              {{3, 6}, "wedges"},     {{3, 8}, "hexahedra"}};
  const auto entry = names.find(shape);
  return entry != names.end() ? entry->second
                              : "higher-order cells of " + std::to_string(shape.n_nodes) + " nodes";
}

/// Returns the minimum and the maximum Jacobian determinant at a cell's corners.
std::pair<double, double> compute_determinant_range(const MeshData &mesh, const Element &cell) {
  const auto get_point = [&](unsigned corner) {
    return mesh.points[cell.vertices[to_lexicographic(corner)]];
  };
  double minimum = HUGE_VAL, maximum = -HUGE_VAL;
  for (unsigned corner = 0; corner < cell.shape.n_nodes; ++corner) {
    Matrix<double, 3> jacobian{};
    jacobian[2][2] = 1; // Not overwritten in 2D.
    for (unsigned e = 0; e < cell.shape.dimension; ++e)
      for (unsigned d = 0; d < cell.shape.dimension; ++d)
        jacobian[e][d] = get_point(corner | 1U << e)[d] - get_point(corner & ~(1U << e))[d];
    minimum = std::min(minimum, determinant(jacobian));
    maximum = std::max(maximum, determinant(jacobian));
  }
  return {minimum, maximum};
}

void require_planar(const MeshData &mesh, const Element &cell, double z) {
  const auto &a = mesh.points[cell.vertices[0]], &b = mesh.points[cell.vertices[2]];
  const double size = std::hypot(a[0] - b[0], a[1] - b[1]);
  for (const unsigned v : cell.vertices)
    require(std::abs(mesh.points[v][2] - z) <= 1e-6 * size,
            "the quadrilaterals do not lie in a plane z = constant, and surface meshes are not supported. "
            "If they bound a volume, save its cells too (Gmsh: add a Physical Volume).");
}

} // namespace

void require_supported_cells(const MeshData &mesh) {
  const unsigned dimension = get_cell_dimension(mesh);
  require(dimension >= 2,
          "there are no 2D or 3D cells. Save them too (Gmsh: add a Physical Surface or Volume).");

  std::map<Shape, std::size_t> cell_counts;
  for (const Element &element : mesh.elements)
    if (element.shape.dimension == dimension)
      ++cell_counts[element.shape];
  std::string summary;
  bool is_supported = true;
  for (const auto &[shape, count] : cell_counts) {
    summary += (summary.empty() ? "" : " and ") + std::to_string(count) + " " + get_plural_name(shape);
    is_supported = is_supported && shape.is_hypercube();
  }
  require(is_supported, "the mesh has ", summary,
          "; simplex, mixed and higher-order meshes are not supported. ", "Mesh with first-order ",
          get_plural_name({dimension, 1U << dimension}),
          " only, or subdivide the cells (Gmsh: Mesh.SubdivisionAlgorithm = ", dimension - 1, ").");

  for (std::size_t index = 0; index < mesh.elements.size(); ++index)
    if (const Element &cell = mesh.elements[index]; cell.shape.dimension == dimension)
      for (const unsigned v : cell.vertices)
        if (std::ranges::count(cell.vertices, v) > 1)
          fail(format_cell(mesh, index),
               ", lists a vertex twice; collapsed cells are not supported. Remesh that region.");
}

void orient_cells(MeshData &mesh) {
  const unsigned dimension = get_cell_dimension(mesh);
  std::optional<double> plane_z;
  for (std::size_t index = 0; index < mesh.elements.size(); ++index) {
    Element &cell = mesh.elements[index];
    if (cell.shape.dimension != dimension)
      continue;
    if (dimension == 2) {
      plane_z = plane_z.value_or(mesh.points[cell.vertices[0]][2]);
      require_planar(mesh, cell, *plane_z);
    }

    // A straight angle at a corner is valid, and rounding gives its determinant either sign.
    const auto [minimum, maximum] = compute_determinant_range(mesh, cell);
    const double tolerance = 1e-6 * std::max(maximum, -minimum);
    if ((minimum < -tolerance) == (maximum > tolerance))
      fail(format_cell(mesh, index), ", is tangled or degenerate: its Jacobian determinant ranges from ",
           minimum, " to ", maximum, ". Smooth the mesh there, or check the order of the cell's vertices.");
    if (minimum < -tolerance)
      for (unsigned v = 0; v < cell.shape.n_nodes; v += 4)
        std::swap(cell.vertices[v + 1], cell.vertices[v + 3]);
  }
}

} // namespace quadrille::detail::mesh
