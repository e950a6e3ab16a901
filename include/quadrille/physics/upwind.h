/// @file
/// The terms of the upwind discretization of ∇·(b u) on a discontinuous space.
#pragma once

#include <quadrille/matrix_free/pointwise_faces.h>

namespace quadrille {

/// The cell term -(∇v, b u).
/// @ingroup physics
struct Transport {
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param u The value.
  /// @param b The velocity.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Value<T> u, Tensor<T, dim> b) const {
    return times_gradient(-u * b);
  }
};

/// The interior face term ⟨[v], b·n u⟩, with u from the upwind side.
/// @ingroup physics
struct Upwind {
  static constexpr bool on_interior_faces = true; ///< It is integrated over interior faces.
  static constexpr bool componentwise = true;     ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param u The values on both sides.
  /// @param b The velocity.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Sides<Value<T>> u, Tensor<T, dim> b) const {
    const T speed = dot(b, face.normal);
    return times_jump(speed * select(speed > T(0), u.inside, u.outside));
  }
};

/// The boundary term ⟨v, b·n u⟩ where b·n > 0, and zero elsewhere.
/// @ingroup physics
struct Outflow {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param u The value.
  /// @param b The velocity.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T> u, Tensor<T, dim> b) const {
    return times_value(max(dot(b, face.normal), 0) * u);
  }
};

/// The load -⟨v, b·n g⟩ where b·n < 0, which imposes u = g on the inflow boundary.
/// @ingroup physics
struct Inflow {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param b The velocity.
  /// @param g The inflow value.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Tensor<T, dim> b, T g) const {
    return times_value(max(-dot(b, face.normal), 0) * g);
  }
};

} // namespace quadrille
