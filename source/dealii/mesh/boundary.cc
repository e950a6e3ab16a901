#include "boundary.h"

#include <quadrille/base/error.h>

#include <algorithm>
#include <tuple>

namespace quadrille::detail::mesh {
namespace {

/// A face as part of one cell.
struct CellFace {
  FaceKey key;
  /// Has opposite values for two cells that lie on opposite sides of the face.
  bool orientation;
  unsigned cell_index, face_number;
};

bool get_orientation(const std::vector<unsigned> &vertices) {
  if (vertices.size() == 2)
    return vertices[0] < vertices[1];
  const std::size_t first = std::ranges::min_element(vertices) - vertices.begin();
  return vertices[(first + 1) % 4] < vertices[(first + 3) % 4];
}

} // namespace

FaceKey make_face_key(const std::vector<unsigned> &vertices) {
  FaceKey key{};
  for (std::size_t v = 0; v < key.size() && v < vertices.size(); ++v)
    key[v] = vertices[v];
  std::ranges::sort(key);
  return key;
}

std::vector<BoundaryFace> find_boundary_faces(const MeshData &mesh) {
  const unsigned dimension = get_cell_dimension(mesh);
  std::vector<CellFace> faces;
  for (unsigned index = 0; index < mesh.elements.size(); ++index)
    if (mesh.elements[index].shape.dimension == dimension) {
      unsigned face_number = 0;
      for (const Element &face : get_faces(mesh.elements[index]))
        faces.push_back({make_face_key(face.vertices), get_orientation(face.vertices), index, face_number++});
    }
  std::ranges::sort(faces, [](const CellFace &a, const CellFace &b) {
    return std::tie(a.key, a.orientation, a.cell_index) < std::tie(b.key, b.orientation, b.cell_index);
  });

  std::vector<BoundaryFace> boundary;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const CellFace &face = faces[i];
    const bool matches_previous = i > 0 && faces[i - 1].key == face.key;
    const bool matches_next = i + 1 < faces.size() && faces[i + 1].key == face.key;
    if (matches_previous && faces[i - 1].orientation == face.orientation)
      fail(format_cell(mesh, face.cell_index), ", overlaps ", format_cell(mesh, faces[i - 1].cell_index),
           ": the mesh is tangled, or lists a cell twice. Remesh that region.");
    if (!matches_previous && !matches_next)
      boundary.push_back(
          {face.key, get_faces(mesh.elements[face.cell_index])[face.face_number], face.cell_index});
  }
  return boundary;
}

} // namespace quadrille::detail::mesh
