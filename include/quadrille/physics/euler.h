/// @file
/// The terms of ∇·F(w) for the Euler equations of an ideal gas, on a discontinuous space. The dim + 2
/// components of w are the density, the momentum and the total energy.
#pragma once

#include <quadrille/matrix_free/pointwise_faces.h>

namespace quadrille {

/// The equation of state and the fluxes of an ideal gas.
/// @ingroup physics
struct IdealGas {
  double gamma = 1.4; ///< The ratio of specific heats.

  /// The conserved variables at a point, and quantities derived from them.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  template <typename T, int dim>
  struct State {
    Tensor<T, dim + 2> w;    ///< The density, the momentum and the total energy.
    Tensor<T, dim> velocity; ///< The momentum divided by the density.
    T pressure;              ///< The pressure.
    T speed_squared;         ///< The sum of the squares of the flow speed and the speed of sound.

    /// The physical flux through a surface.
    /// @param n The normal of the surface.
    /// @return F(w) n.
    QUADRILLE_FUNCTION Tensor<T, dim + 2> flux(const Tensor<T, dim> &n) const {
      const T normal_velocity = dot(velocity, n);
      return Tensor<T, dim + 2>::from([&](int c) QUADRILLE_INLINE {
        return c == 0     ? normal_velocity * w[0]
               : c <= dim ? normal_velocity * w[c] + pressure * n[c - 1]
                          : normal_velocity * (w[c] + pressure);
      });
    }
  };

  /// Derives the velocity and the pressure from the conserved variables.
  /// @tparam T The number type.
  /// @tparam n The number of components, dim + 2.
  /// @param w The density, the momentum and the total energy.
  /// @return The State.
  template <typename T, int n>
  QUADRILLE_FUNCTION State<T, n - 2> state(const Tensor<T, n> &w) const {
    const T specific_volume = T(1) / w[0];
    Tensor<T, n - 2> momentum = slice<1, n - 2>(w), velocity = specific_volume * momentum;
    const T pressure = T(gamma - 1) * (w[n - 1] - T(0.5F) * dot(momentum, velocity));
    return {w, velocity, pressure, dot(velocity, velocity) + T(gamma) * pressure * specific_volume};
  }

  /// The local Lax-Friedrichs flux.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param inside The conserved variables on the inside.
  /// @param outside The conserved variables on the outside.
  /// @param normal The unit normal n, from the inside to the outside.
  /// @return {F} n + λ [w] / 2, where λ is half the square root of the larger State::speed_squared.
  template <typename T, int dim>
  QUADRILLE_FUNCTION Tensor<T, dim + 2> flux(const Tensor<T, dim + 2> &inside,
                                             const Tensor<T, dim + 2> &outside,
                                             const Tensor<T, dim> &normal) const {
    auto a = state(inside), b = state(outside);
    return T(0.5F) * (a.flux(normal) + b.flux(normal)) +
           T(0.25F) * sqrt(max(a.speed_squared, b.speed_squared)) * (inside - outside);
  }
};

/// The cell term -(∇v, F(w)).
/// @ingroup physics
struct Euler {
  static constexpr bool nonlinear = true; ///< The kernels of its Jacobian are compiled.
  IdealGas gas;                           ///< The equation of state.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam n The number of components.
  /// @param w The conserved variables.
  /// @return The integrand.
  template <typename T, int n>
  QUADRILLE_FUNCTION auto operator()(Value<T, n> w) const {
    auto s = gas.state<T, n>(w);
    auto flux = outer(-s.w, s.velocity);
    flux[n - 1] = flux[n - 1] - s.pressure * s.velocity;
    QUADRILLE_UNROLL
    for (int d = 0; d < n - 2; ++d)
      flux[d + 1][d] = flux[d + 1][d] - s.pressure;
    return times_gradient(flux);
  }
};

/// The interior face term ⟨[v], f⟩, where f is the numerical flux IdealGas::flux().
/// @ingroup physics
struct EulerFlux {
  static constexpr bool on_interior_faces = true; ///< It is integrated over interior faces.
  static constexpr bool nonlinear = true;         ///< The kernels of its Jacobian are compiled.
  IdealGas gas;                                   ///< The equation of state.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param w The conserved variables on both sides.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Sides<Value<T, dim + 2>> w) const {
    return times_jump(gas.flux<T, dim>(w.inside, w.outside, face.normal));
  }
};

/// The boundary term ⟨v, f⟩, where f is the numerical flux to a prescribed outside state.
/// @ingroup physics
struct EulerFarField {
  static constexpr bool on_boundary = true; ///< It is integrated over boundary faces.
  static constexpr bool nonlinear = true;   ///< The kernels of its Jacobian are compiled.
  IdealGas gas;                             ///< The equation of state.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param w The conserved variables on the inside.
  /// @param density The density on the outside.
  /// @param momentum The momentum on the outside.
  /// @param energy The total energy on the outside.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T, dim + 2> w, T density,
                                     Tensor<T, dim> momentum, T energy) const {
    return times_value(
        gas.flux<T, dim>(w, append(join(Tensor<T, 1>{{density}}, momentum), energy), face.normal));
  }
};

/// The boundary term ⟨v, f⟩ of a slip wall, where f is the numerical flux to the mirrored state.
/// @ingroup physics
struct EulerWall {
  static constexpr bool on_boundary = true; ///< It is integrated over boundary faces.
  static constexpr bool nonlinear = true;   ///< The kernels of its Jacobian are compiled.
  IdealGas gas;                             ///< The equation of state.

  /// Evaluates the term at a quadrature point.
  /// @tparam T The number type.
  /// @tparam dim The space dimension.
  /// @param face The face geometry.
  /// @param w The conserved variables on the inside.
  /// @return The integrand.
  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T, dim + 2> w) const {
    auto momentum = slice<1, dim>(w);
    return EulerFarField{gas}(face, w, w[0], momentum - T(2) * dot(momentum, face.normal) * face.normal,
                              w[dim + 1]);
  }
};

} // namespace quadrille
