/// @file
/// The storage formats of a coefficient.
#pragma once

namespace quadrille {

/// How many values a coefficient stores.
/// @ingroup operators
enum class CoefficientKind {
  constant, ///< One value for the whole mesh.
  per_cell, ///< One value for each cell, or for each face in a term on faces.
  per_point ///< One value for each quadrature point.
};

} // namespace quadrille
