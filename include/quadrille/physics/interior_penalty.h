/// @file
/// The face terms that complete Laplace on a discontinuous space, or impose boundary values weakly. Each
/// takes a penalty, and σ is the penalty times Face::inverse_length. For degree p, a suitable penalty is
/// p(p + 1) on interior faces, and twice that on the boundary.
#pragma once

#include <quadrille/matrix_free/pointwise_faces.h>

namespace quadrille {

/// The symmetric interior penalty term k (σ ⟨[v], [u]⟩ - ⟨[v], {∂u/∂n}⟩ - ⟨{∂v/∂n}, [u]⟩).
/// @ingroup physics
struct InteriorPenalty {
  static constexpr bool on_interior_faces = true; ///< It is integrated over interior faces.
  static constexpr bool symmetric = true;         ///< The form is symmetric.
  static constexpr bool componentwise = true;     ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param u The values on both sides.
  /// @param grad_u The gradients on both sides.
  /// @param k The diffusion coefficient.
  /// @param penalty The penalty, σ times the cell length.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Sides<Value<T>> u, Sides<Gradient<T, dim>> grad_u,
                                     T k, T penalty) const {
    const T scaled_jump = k * jump(u);
    return times_jump(penalty * face.inverse_length * scaled_jump - k * dot(face.normal, mean(grad_u))) +
           times_mean_gradient(-scaled_jump * face.normal);
  }
};

/// Nitsche's boundary term k (σ ⟨v, u⟩ - ⟨v, ∂u/∂n⟩ - ⟨∂v/∂n, u⟩).
/// @ingroup physics
struct Nitsche {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool symmetric = true;     ///< The form is symmetric.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param u The value.
  /// @param grad_u The gradient.
  /// @param k The diffusion coefficient.
  /// @param penalty The penalty, σ times the cell length.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T> u, Gradient<T, dim> grad_u, T k,
                                     T penalty) const {
    const T value = k * u;
    return times_value(penalty * face.inverse_length * value - k * dot(face.normal, grad_u)) +
           times_gradient(-value * face.normal);
  }
};

/// The load k (σ ⟨v, g⟩ - ⟨∂v/∂n, g⟩), which together with Nitsche imposes u = g.
/// @ingroup physics
struct NitscheLoad {
  static constexpr bool on_boundary = true;   ///< It is integrated over boundary faces.
  static constexpr bool componentwise = true; ///< Each component has the same scalar physics.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param k The diffusion coefficient.
  /// @param penalty The penalty, as passed to Nitsche.
  /// @param g The boundary value.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, T k, T penalty, T g) const {
    return Nitsche{}(face, Value<T>{g}, Gradient<T, dim>{Tensor<T, dim>::from([](int) { return T(0); })}, k,
                     penalty);
  }
};

} // namespace quadrille
