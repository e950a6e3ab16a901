// Interfaces at which cells touch without sharing a face: coincident faces and hanging nodes.
#pragma once

#include "boundary.h"

#include <quadrille/dealii/mesh.h>

namespace quadrille::detail::mesh {

/// Applies `policy` to coincident faces, and updates `mesh` and `boundary` if it merges any. Throws for
/// hanging nodes. Takes O(n log n) time for n boundary faces.
void enforce_conformity(MeshData &mesh, std::vector<BoundaryFace> &boundary, CoincidentFaces policy);

} // namespace quadrille::detail::mesh
