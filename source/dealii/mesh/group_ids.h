// The assignment of material and boundary ids to groups.
#pragma once

#include "boundary.h"

#include <quadrille/dealii/mesh.h>

namespace quadrille::detail::mesh {

/// Sets the final id in the tag of each cell and boundary face, and returns the ids of the named groups.
MeshGroups assign_ids(MeshData &mesh, std::vector<BoundaryFace> &boundary);

} // namespace quadrille::detail::mesh
