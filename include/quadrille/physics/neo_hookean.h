/// @file
/// Compressible neo-Hookean elasticity.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The residual (∇v, μ F + (λ ln J − μ) F⁻ᵀ) with F = I + ∇u and J = det F, for dim components.
/// @ingroup physics
struct NeoHookean {
  static constexpr bool symmetric = true; ///< The Jacobian is symmetric.
  static constexpr bool nonlinear = true; ///< The kernels of its Jacobian are compiled.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param grad_u The displacement gradient. J must be positive.
  /// @param lambda The first Lamé parameter λ.
  /// @param mu The shear modulus μ.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim, dim> grad_u, T lambda, T mu) const {
    Matrix<T, dim> F = plus_identity(grad_u, T(1)), C = cofactors(F);
    T J = dot(F[0], C[0]);
    return times_gradient(mu * F + (lambda * log(J) - mu) / J * C);
  }
};

} // namespace quadrille
