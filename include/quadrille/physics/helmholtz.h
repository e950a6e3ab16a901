/// @file
/// The Helmholtz operator.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (v, c u) + (∇v, ∇u), for any number of components.
/// @ingroup physics
struct Helmholtz {
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.
  static constexpr bool isotropic = true;     ///< The form is invariant under rotations.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @tparam n The number of components.
  /// @param u The value.
  /// @param grad_u The gradient.
  /// @param c The coefficient of the mass term.
  /// @return The integrand.
  template <typename T, int dim, int n>
  QUADRILLE_FUNCTION auto operator()(Value<T, n> u, Gradient<T, dim, n> grad_u, T c) const {
    return times_value(c * u) + times_gradient(grad_u);
  }
};

} // namespace quadrille
