/// @file
/// The Laplace operator.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (∇v, k ∇u), for any number of components.
/// @ingroup physics
struct Laplace {
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.
  static constexpr bool isotropic = true;     ///< The form is invariant under rotations.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @tparam n The number of components.
  /// @param grad_u The gradient.
  /// @param k The diffusion coefficient.
  /// @return The integrand.
  template <typename T, int dim, int n>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim, n> grad_u, T k) const {
    return times_gradient(k * grad_u);
  }
};

} // namespace quadrille
