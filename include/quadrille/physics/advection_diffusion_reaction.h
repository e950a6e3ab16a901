/// @file
/// The advection-diffusion-reaction operator.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (∇v, k ∇u) + (v, b·∇u + c u), for each component.
/// @ingroup physics
struct AdvectionDiffusionReaction {
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param u The value.
  /// @param grad_u The gradient.
  /// @param k The diffusion coefficient.
  /// @param b The velocity.
  /// @param c The reaction coefficient.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> u, Gradient<T, dim> grad_u, T k, Tensor<T, dim> b, T c) const {
    return times_gradient(k * grad_u) + times_value(dot(b, grad_u) + c * u);
  }
};

} // namespace quadrille
