// The properties that a physics may declare, each as a `static constexpr bool` that is true.
#pragma once

namespace quadrille::detail {

/// `symmetric`: the bilinear form, or that of the Jacobian, is symmetric.
template <typename Physics>
concept is_symmetric = bool(Physics::symmetric);

/// `componentwise`: components do not couple, so the scalar kernel applies to any number of them.
template <typename Physics>
concept is_componentwise = bool(Physics::componentwise);

/// `isotropic`: rotating the input gradients, and nothing else, rotates the output gradients equally.
template <typename Physics>
concept is_isotropic = bool(Physics::isotropic);

/// `nonlinear`: it is a residual, and its Jacobian is to be compiled.
template <typename Physics>
concept is_nonlinear = bool(Physics::nonlinear);

/// `on_boundary` and `on_interior_faces`: it is integrated over faces instead of cells.
template <typename Physics>
concept is_on_boundary = bool(Physics::on_boundary);

template <typename Physics>
concept is_on_interior_faces = bool(Physics::on_interior_faces);

/// The number of cells at a quadrature point of a physics on faces; 0 for a physics on cells.
template <typename Physics>
inline constexpr int n_sides = is_on_interior_faces<Physics> ? 2
                               : is_on_boundary<Physics>     ? 1
                                                             : 0;

/// A cell functor is identified by its constants `evaluates` and `integrates`, of type Parts.
template <typename Physics>
concept is_cell_functor = requires { Physics::evaluates; };

} // namespace quadrille::detail
