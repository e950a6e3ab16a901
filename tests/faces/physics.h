// Physics on faces, as a user would write them.
#pragma once

#include <quadrille/physics/boundary.h>
#include <quadrille/physics/euler.h>
#include <quadrille/physics/interior_penalty.h>
#include <quadrille/physics/upwind.h>

namespace user {
using quadrille::Face, quadrille::Gradient, quadrille::Sides, quadrille::Tensor, quadrille::Value;

/// A distinct type, so that the high degrees are compiled in double only, and without Nitsche.
struct HighDegreePenalty : quadrille::InteriorPenalty {};

/// Is not declared `nonlinear`, so that no Jacobian kernel is compiled.
template <typename Physics>
struct Explicit : Physics {
  static constexpr bool nonlinear = false;
};

/// A non-symmetric form that couples the values and the full gradients of two components.
template <typename T, int dim>
QUADRILLE_FUNCTION auto couple_components(const Tensor<T, dim> &n, const Tensor<T, 2> &u,
                                          const quadrille::Matrix<T, 2, dim> &grad_u, const T &c,
                                          const Tensor<T, dim> &b) {
  return quadrille::times_value(
             Tensor<T, 2>{{c * u[1] + dot(b, grad_u[0]), u[0] + T(2) * u[1] + dot(n, grad_u[0])}}) +
         quadrille::times_gradient(
             quadrille::Matrix<T, 2, dim>{{u[1] * b + T(0.25) * grad_u[0], u[0] * n + c * grad_u[0]}});
}

struct CoupledBoundary {
  static constexpr bool on_boundary = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T, 2> u, Gradient<T, dim, 2> grad_u, T c,
                                     Tensor<T, dim> b) const {
    return couple_components<T, dim>(face.normal, u, grad_u, c * face.inverse_length, b);
  }
};

/// Applies couple_components() on each side to its own function minus half of that of the other side.
struct CoupledInterior {
  static constexpr bool on_interior_faces = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Sides<Value<T, 2>> u,
                                     Sides<Gradient<T, dim, 2>> grad_u, T c, Tensor<T, dim> b) const {
    const T half(0.5), scaled = c * face.inverse_length;
    return on_sides(couple_components<T, dim>(face.normal, u.inside - half * u.outside,
                                              grad_u.inside - half * grad_u.outside, scaled, b),
                    couple_components<T, dim>(-face.normal, u.outside - half * u.inside,
                                              grad_u.outside - half * grad_u.inside, scaled, b));
  }
};

struct Radiation {
  static constexpr bool on_boundary = true, nonlinear = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> face, Value<T> u, Gradient<T, dim> grad_u,
                                     T emissivity) const {
    const T square = u * u;
    return quadrille::times_value(emissivity * square * square + u * dot(face.normal, grad_u));
  }
};

struct BlackBody {
  static constexpr bool on_boundary = true, nonlinear = true, symmetric = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(Face<T, dim> /*face*/, Value<T> u) const {
    return quadrille::times_value(u * u * u * u);
  }
};

/// The integrand u x·n + ∂u/∂n.
struct OutwardFlux {
  static constexpr bool on_boundary = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION T operator()(Face<T, dim> face, Value<T> u, Gradient<T, dim> grad_u,
                                  Tensor<T, dim> x) const {
    return dot(face.normal, u * x + grad_u);
  }
};

struct SquaredJump {
  static constexpr bool on_interior_faces = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION T operator()(Face<T, dim> /*face*/, Sides<Value<T>> u) const {
    return jump(u) * jump(u);
  }
};

/// The integrand ∂u/∂n.
struct NormalDerivative {
  static constexpr bool on_boundary = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION T operator()(quadrille::Face<T, dim> face, quadrille::Gradient<T, dim> grad_u) const {
    return dot(face.normal, grad_u);
  }
};

/// The load ⟨∂v/∂n, g⟩.
struct NormalDerivativeLoad {
  static constexpr bool on_boundary = true;

  template <typename T, int dim>
  QUADRILLE_FUNCTION auto operator()(quadrille::Face<T, dim> face, T g) const {
    return quadrille::times_gradient(g * face.normal);
  }
};

} // namespace user
