/// @file
/// The mass operator.
#pragma once

#include <quadrille/matrix_free/pointwise.h>

namespace quadrille {

/// The form (v, ρ u), for any number of components.
/// @ingroup physics
struct Mass {
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam n The number of components.
  /// @param u The value.
  /// @param rho The density ρ.
  /// @return The integrand.
  template <typename T, int n>
  QUADRILLE_FUNCTION auto operator()(Value<T, n> u, T rho) const {
    return times_value(rho * u);
  }
};

} // namespace quadrille
