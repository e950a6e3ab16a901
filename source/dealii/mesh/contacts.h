// Geometric search for boundary vertices that lie on the boundary faces of other cells.
#pragma once

#include "boundary.h"

#include <optional>

namespace quadrille::detail::mesh {

/// A boundary vertex that lies on a boundary face, and is not a vertex of that face's cell.
struct Contact {
  unsigned vertex;
  unsigned face_index;
  /// The vertex of the face that has the same coordinates, if there is one.
  std::optional<unsigned> coincident_vertex;
};

/// Returns all contacts, sorted by face. The tolerance is 1e-4 times the shortest edge of the adjacent cells.
std::vector<Contact> find_contacts(const MeshData &mesh, const std::vector<BoundaryFace> &boundary);

} // namespace quadrille::detail::mesh
