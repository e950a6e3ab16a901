/// @file
/// Diffusion with a matrix coefficient.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (∇v, K ∇u), for each component.
/// @ingroup physics
struct AnisotropicDiffusion {
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param grad_u The gradient.
  /// @param K The diffusion matrix. It need not be symmetric.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Gradient<T, dim> grad_u, Matrix<T, dim> K) const {
    return times_gradient(K * grad_u);
  }
};

} // namespace quadrille
