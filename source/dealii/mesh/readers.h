// The parser of each file format. deal.II's readers discard group names, and reject a mesh in which only some
// cells are mirrored.
#pragma once

#include "mesh_data.h"
#include "text_scanner.h"

namespace quadrille::detail::mesh {

MeshData read_abaqus(TextScanner scanner);
MeshData read_gmsh(TextScanner scanner);
MeshData read_ucd(TextScanner scanner);
MeshData read_vtk(TextScanner scanner);

} // namespace quadrille::detail::mesh
