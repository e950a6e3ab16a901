/// @file
/// Natural boundary conditions. Pass Neumann and Traction to make_load(), and Robin to make_term().
#pragma once

#include <quadrille/matrix_free/pointwise_faces.h>

namespace quadrille {

/// The load ⟨v, g⟩, with the same g for each component.
/// @ingroup physics
struct Neumann {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry; unused.
  /// @param g The flux.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()([[maybe_unused]] Face<T, dim> face, T g) const {
    return times_value(g);
  }
};

/// The load ⟨v, t - p n⟩, for dim components.
/// @ingroup physics
struct Traction {
  static constexpr bool on_boundary = true; ///< It is integrated over boundary faces.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry, with the outward normal n.
  /// @param t The force per area.
  /// @param p The pressure.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Tensor<T, dim> t, T p) const {
    return times_value(t - p * face.normal);
  }
};

/// The boundary term ⟨v, α u⟩, for each component.
/// @ingroup physics
struct Robin {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry; unused.
  /// @param u The value.
  /// @param alpha The coefficient α.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()([[maybe_unused]] Face<T, dim> face, Value<T> u, T alpha) const {
    return times_value(alpha * u);
  }
};

} // namespace quadrille
