#include "mesh_data.h"

#include <algorithm>
#include <sstream>

namespace quadrille::detail::mesh {

unsigned get_cell_dimension(const MeshData &mesh) {
  unsigned dimension = 0;
  for (const Element &element : mesh.elements)
    dimension = std::max(dimension, element.shape.dimension);
  return dimension;
}

std::vector<Element> get_faces(const Element &cell) {
  static constexpr unsigned corners_2d[4][4] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}};
  static constexpr unsigned corners_3d[6][4] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                                {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};
  const Shape shape{cell.shape.dimension - 1, cell.shape.n_nodes / 2};
  std::vector<Element> faces(2 * cell.shape.dimension, {shape, std::vector<unsigned>(shape.n_nodes)});
  for (std::size_t f = 0; f < faces.size(); ++f)
    for (unsigned v = 0; v < shape.n_nodes; ++v)
      faces[f].vertices[v] = cell.vertices[cell.shape.dimension == 2 ? corners_2d[f][v] : corners_3d[f][v]];
  return faces;
}

std::string format_point(const Coordinates &point, unsigned dimension) {
  std::ostringstream text;
  text.precision(10); // Resolves small cells far from the origin.
  for (unsigned d = 0; d < dimension; ++d)
    text << (d == 0 ? "(" : ", ") << point[d];
  text << ')';
  return text.str();
}

std::string format_cell(const MeshData &mesh, std::size_t element_index) {
  const Element &cell = mesh.elements[element_index];
  const auto number =
      1 + std::count_if(mesh.elements.begin(), mesh.elements.begin() + element_index,
                        [&](const Element &other) { return other.shape.dimension == cell.shape.dimension; });
  Coordinates center{};
  for (const unsigned v : cell.vertices)
    for (unsigned d = 0; d < 3; ++d)
      center[d] += mesh.points[v][d] / cell.shape.n_nodes;
  return "cell " + std::to_string(number) + " (counting from 1), around " +
         format_point(center, cell.shape.dimension);
}

} // namespace quadrille::detail::mesh
