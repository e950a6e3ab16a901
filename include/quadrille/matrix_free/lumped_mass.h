/// @file
/// The lumped mass matrix and its inverse, as vectors.
#pragma once

#include <quadrille/matrix_free/coefficient.h>
#include <quadrille/matrix_free/space/cell_space.h>

#include <memory>

namespace quadrille {

/// Computes the row sums of the mass matrix. Collective.
/// @param space The tables of a Space.
/// @param density A constant, or a coefficient that is tabulated on `space`.
/// @return (v, density) for each shape function v, and 0 in constrained rows.
/// @throws Error if `density` is not valid on `space`, or if the library has no kernel for the degree and the
///         quadrature rule of `space`.
/// @ingroup operators
Vector<double> compute_lumped_mass(const std::shared_ptr<const detail::CellSpace> &space,
                                   const Coefficient &density);

/// Computes the diagonal of the inverse mass matrix under Gauss-Lobatto collocation. Collective.
/// @param space The tables of a Space with Rule::lobatto.
/// @param density A constant, or a coefficient that is tabulated on `space`.
/// @return 1 / (v, density) for each shape function v, and 1 in constrained rows.
/// @throws Error if `space` has another quadrature rule, if (v, density) is 0 for some v, or if
///         compute_lumped_mass() throws.
/// @ingroup operators
Vector<double> inverse_mass(const std::shared_ptr<const detail::CellSpace> &space,
                            const Coefficient &density);

} // namespace quadrille
