/// @file
/// The Stokes operator.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (∇v, ν ∇u) − (∇·v, p) − (q, ∇·u), for dim velocity components followed by the pressure.
/// @ingroup physics
struct Stokes {
  static constexpr bool symmetric = true; ///< The form is symmetric.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @tparam n The number of components, which must be dim + 1.
  /// @param w The velocity and the pressure.
  /// @param grad_w Their gradients.
  /// @param nu The viscosity ν.
  /// @return The integrand.
  template <typename T, int dim, int n>
  QUADRILLE_FUNCTION auto operator()(Value<T, n> w, Gradient<T, dim, n> grad_w, T nu) const {
    static_assert(n == dim + 1, "quadrille: Stokes needs COMPONENTS dim+1.");
    Matrix<T, dim> grad_u = slice<0, dim>(grad_w);
    return times_gradient(append(plus_identity(nu * grad_u, -w[dim]), {})) +
           times_value(append(Tensor<T, dim>{}, -divergence(grad_u)));
  }
};

} // namespace quadrille
