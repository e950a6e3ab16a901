/// @file
/// Isotropic linear elasticity.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (∇·v, λ ∇·u) + (ε(v), 2μ ε(u)), for dim components.
/// @ingroup physics
struct Elasticity {
  static constexpr bool symmetric = true; ///< The form is symmetric.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param grad_u The displacement gradient.
  /// @param lambda The first Lamé parameter λ.
  /// @param mu The shear modulus μ.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim, dim> grad_u, T lambda, T mu) const {
    return times_gradient(plus_identity(mu * (grad_u + transpose(grad_u)), lambda * trace(grad_u)));
  }
};

} // namespace quadrille
