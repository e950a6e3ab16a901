// Checks of individual cells.
#pragma once

#include "mesh_data.h"

namespace quadrille::detail::mesh {

/// Throws unless there are cells, and all are quadrilaterals or hexahedra with distinct vertices.
void require_supported_cells(const MeshData &mesh);

/// Reorders the vertices of mirrored cells. Throws if a cell is tangled, or a 2D mesh is not planar.
void orient_cells(MeshData &mesh);

} // namespace quadrille::detail::mesh
