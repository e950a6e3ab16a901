// The faces that belong to exactly one cell.
#pragma once

#include "mesh_data.h"

namespace quadrille::detail::mesh {

/// The sorted vertex indices of a face, padded with zeros in 2D. Independent of the face's orientation.
using FaceKey = std::array<unsigned, 4>;

/// Takes the two or four vertices of a face.
FaceKey make_face_key(const std::vector<unsigned> &vertices);

struct BoundaryFace {
  FaceKey key;
  Element element;
  /// The index of its cell in MeshData::elements.
  unsigned cell_index;
};

/// Returns the boundary faces, sorted by key. Requires orient_cells(). Throws if cells overlap across a face.
std::vector<BoundaryFace> find_boundary_faces(const MeshData &mesh);

} // namespace quadrille::detail::mesh
